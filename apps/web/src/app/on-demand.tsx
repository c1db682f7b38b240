import { Component, type ComponentType, lazy, type ReactNode, Suspense } from "react";
import { Failed, Loading } from "../ui/states.tsx";

class Boundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error };
  }

  override render(): ReactNode {
    const { error } = this.state;
    if (error === undefined) return this.props.children;
    return <Failed title="This part of Polyseal could not be loaded" error={error} retry={() => location.reload()} />;
  }
}

/** A component whose code is fetched when it is first drawn, so that the list of files need not wait for it. */
export function onDemand<Name extends string, Props extends object>(
  load: () => Promise<Record<Name, ComponentType<Props>>>,
  name: Name,
  waiting: ReactNode = <Loading>Loading…</Loading>,
): ComponentType<Props> {
  const Loaded = lazy<ComponentType<Props>>(async () => ({ default: (await load())[name] })) as ComponentType<Props>;
  return (props) => (
    <Boundary>
      <Suspense fallback={waiting}>
        <Loaded {...props} />
      </Suspense>
    </Boundary>
  );
}
