import type { Partner } from "@polyseal/client";
import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  partners: Partner[];
  /** Where to go on in a partner's app. */
  pageAt: (url: string) => string;
  onHere: () => void;
}

/** All of a person's keys must meet in one browser keyring, and that is kept by their home organisation's app. */
export function ChooseHome({ partners, pageAt, onHere }: Props): ReactNode {
  return (
    <>
      <h2>Do you already use Polyseal with one of its partners?</h2>
      <p className="aside">If so, continue there, so that all your attributes work together.</p>
      <div className="choices">
        {partners.map(({ name, url }) => (
          <a key={name} className="button" href={pageAt(url)}>
            Yes, with {name} <ArrowRight aria-hidden />
          </a>
        ))}
        <button type="button" className="button" onClick={onHere}>
          No, this is my first <ArrowRight aria-hidden />
        </button>
      </div>
    </>
  );
}
