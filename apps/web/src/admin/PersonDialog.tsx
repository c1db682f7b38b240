import { displayText } from "@polyseal/client";
import { useMutation } from "@tanstack/react-query";
import { Laptop } from "lucide-react";
import { type ReactNode, useState } from "react";
import { formatDay } from "../ui/dates.ts";
import { FormDialog } from "../ui/FormDialog.tsx";
import { Modal } from "../ui/Modal.tsx";
import { Callout } from "../ui/states.tsx";
import { Invite } from "./Invite.tsx";
import { SuspendDialog, WhatRemovalDoes } from "./people-dialogs.tsx";
import { type Person, useAdmin } from "./use-admin.ts";

export function PersonDialog({ person, onClose }: { person: Person; onClose: () => void }): ReactNode {
  const { act } = useAdmin();
  const { id, active, admin, devices } = person;
  const [step, setStep] = useState<"invite" | "suspend" | Person["devices"][number]>();
  const { mutate, error } = useMutation({ mutationFn: (work: () => Promise<unknown>) => work() });
  const back = (): void => setStep(undefined);

  if (step === "invite") return <Invite id={id} onClose={back} />;
  if (step === "suspend") return <SuspendDialog people={[person]} onClose={back} />;
  if (step) {
    return (
      <FormDialog
        title="Remove this device for good?"
        verb="Remove"
        onSubmit={() => act("removeDevice", { device: step.id })}
        onClose={back}
      >
        <p>
          {displayText(step.label) || "The device"} can never join again. The other devices of {id} carry on.
        </p>
        <WhatRemovalDoes />
      </FormDialog>
    );
  }
  return (
    <Modal title={id} onClose={onClose}>
      <div className="dialog-body">
        <h3>Devices</h3>
        {devices.length === 0 && <p className="aside">None yet. Each browser needs an invitation.</p>}
        <ul className="facts devices">
          {devices.map((device) => (
            <li key={device.id}>
              <Laptop aria-hidden />
              <span className="grow">
                {displayText(device.label) || "A device"}
                <small>added {formatDay(device.enrolled)}</small>
              </span>
              <button type="button" className="button small" onClick={() => setStep(device)}>
                Remove…
              </button>
            </li>
          ))}
        </ul>
        <div className="row">
          {active && (
            <button type="button" className="button" onClick={() => setStep("invite")}>
              New invitation
            </button>
          )}
          <button type="button" className="button" onClick={() => mutate(() => act("setAdmin", { id, admin: !admin }))}>
            {admin ? "Remove as admin" : "Make an admin"}
          </button>
          <button
            type="button"
            className="button"
            onClick={() =>
              active ? setStep("suspend") : mutate(() => act("setActive", { people: [id], active: true }))
            }
          >
            {active ? "Suspend…" : "Let back in"}
          </button>
        </div>
        {error && <Callout tone="danger">{error.message}</Callout>}
      </div>
    </Modal>
  );
}
