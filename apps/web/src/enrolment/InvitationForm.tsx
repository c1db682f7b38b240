import { invitationLink, parseInvitationLink, toPolysealError } from "@polyseal/client";
import { type ReactNode, useId, useState } from "react";

export function InvitationForm(): ReactNode {
  const id = useId();
  const [link, setLink] = useState("");
  const [problem, setProblem] = useState<string>();
  const follow = (): void => {
    try {
      // A full page load, so that the CSP names any partner added since this page was opened.
      location.assign(invitationLink(parseInvitationLink(link), location.origin));
    } catch (error) {
      setProblem(toPolysealError(error).message);
    }
  };
  return (
    <form
      className="field"
      onSubmit={(event) => {
        event.preventDefault();
        follow();
      }}
    >
      <label htmlFor={id}>Invitation link</label>
      <div className="row">
        <input
          id={id}
          className="grow"
          placeholder="https://…/join#…"
          autoComplete="off"
          spellCheck={false}
          value={link}
          aria-invalid={problem !== undefined}
          aria-describedby={`${id}-problem`}
          onChange={({ target }) => {
            setLink(target.value);
            setProblem(undefined);
          }}
        />
        <button type="submit" className="button primary">
          Continue
        </button>
      </div>
      <p id={`${id}-problem`} className="problem" role="alert">
        {problem}
      </p>
    </form>
  );
}
