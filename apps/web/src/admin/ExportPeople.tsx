import { peopleAsCsv } from "@polyseal/client";
import { printHolding } from "@polyseal/policy";
import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { useSession } from "../app/session.ts";
import { save } from "../transfers/save.ts";
import { Spinner } from "../ui/states.tsx";
import { type Person, useAdmin } from "./use-admin.ts";

/** Everyone whom the search finds, on every page. */
export function ExportPeople({ search }: { search: string }): ReactNode {
  const { ask, organisation } = useAdmin();
  const { notices } = useSession();
  const { mutate, isPending } = useMutation({
    async mutationFn() {
      // By ID, since someone who is added meanwhile pushes another on to the next page.
      const found = new Map<string, Person>();
      for (let page = 0, pages = 1; page < pages; page++) {
        const answer = await ask("people", { search, page, size: 2000 });
        for (const person of answer.people) found.set(person.id, person);
        pages = answer.pages;
      }
      const people = [...found.values()].map((person) => ({
        ...person,
        attributes: person.attributes.map(printHolding),
      }));
      save(new Blob([peopleAsCsv(people)], { type: "application/octet-stream" }), `${organisation} people.csv`);
    },
    onError: ({ message }) => notices.show(message, "warning"),
  });
  return (
    <button type="button" className="button" disabled={isPending} onClick={() => mutate()}>
      {isPending ? <Spinner /> : <Download aria-hidden />} Export
    </button>
  );
}
