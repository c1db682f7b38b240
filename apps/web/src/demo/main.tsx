import { mount } from "../app/mount.tsx";
import { Failed } from "../ui/states.tsx";
import { Cast } from "./cast.ts";
import { Demo } from "./Demo.tsx";

Cast.load().then(
  (cast) => mount(<Demo cast={cast} />),
  (error: unknown) => mount(<Failed title="The demo is not ready" error={error} retry={() => location.reload()} />),
);
