import { BUILT_INS, describeAttribute, type Term } from "@polyseal/policy";
import { type ReactNode, useState } from "react";
import { useProfile } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { Field } from "../ui/Field.tsx";
import { FormDialog } from "../ui/FormDialog.tsx";

/** Only a member can ask, and only for what an admin can grant. */
export function AskFor({ term }: { term: Term }): ReactNode {
  const { vault, notices } = useSession();
  const { authority, name } = term;
  const isMember = useProfile().organisations.some(
    (organisation) => organisation.name === authority && organisation.status === "active",
  );
  const [isAsking, setIsAsking] = useState(false);
  if (!isMember || BUILT_INS.includes(name)) return null;
  const ask = async (reason: string): Promise<void> => {
    await vault.requestAttribute(authority, name, `Needs ${describeAttribute(term)}. ${reason}`.slice(0, 500));
    notices.show(`Your request is with the admins of ${authority}.`);
  };
  return (
    <>
      <button
        type="button"
        className="button small"
        aria-label={`Ask for it: ${name}`}
        onClick={() => setIsAsking(true)}
      >
        Ask for it
      </button>
      {isAsking && (
        <FormDialog
          title={`Ask ${authority}`}
          verb="Send request"
          onSubmit={(field) => ask(field("reason"))}
          onClose={() => setIsAsking(false)}
        >
          <p>
            Its admins will see that you are asking for {describeAttribute(term)}. They will not see which file it is
            for.
          </p>
          <Field label="Why you need it" name="reason" maxLength={200} />
        </FormDialog>
      )}
    </>
  );
}
