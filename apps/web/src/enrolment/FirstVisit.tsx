import { type ReactNode, useEffect } from "react";
import { useMatch } from "react-router";
import { Callout } from "../ui/states.tsx";
import { Doorway } from "./Doorway.tsx";
import { InvitationForm } from "./InvitationForm.tsx";
import { rememberFile, wasEnrolled } from "./memory.ts";

export function FirstVisit(): ReactNode {
  const file = useMatch("/file/:id")?.params.id;
  useEffect(() => {
    if (file) rememberFile(file);
  }, [file]);

  return (
    <Doorway title={file ? "Someone shared a file" : "Welcome to Polyseal"}>
      <p className="lead">
        Polyseal seals a file in your browser so that only people with the right attributes can open it, whichever
        organisation they belong to.
      </p>
      {wasEnrolled() && (
        <Callout tone="warning">
          <strong>This browser has cleared its keys.</strong> With a new invitation, all that your attributes allow will
          open again. Files that only this browser could open are lost.
        </Callout>
      )}
      <p>
        To start, open the invitation from your organisation, or paste it here.
        {file && " You will come back to the file afterwards."}
      </p>
      <InvitationForm />
      <p className="aside">
        No invitation? Ask your organisation's admin. Each browser needs one of its own, and so does one whose data was
        cleared.
      </p>
    </Doorway>
  );
}
