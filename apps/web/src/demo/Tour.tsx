import { CircleCheck, CircleX } from "lucide-react";
import type { ReactNode } from "react";
import { Spinner } from "../ui/states.tsx";
import { type Scene, STEPS, type Step } from "./steps.ts";
import type { Attempt } from "./worker.ts";

function verdict({ outcome, milliseconds }: Attempt): string {
  if (outcome === "opened") return "it opened";
  if (outcome === "bad-capsule") return `the decryption ran (${milliseconds} ms) and failed`;
  return outcome === "no-access" ? "no key fits" : `it stopped with the error ${outcome}`;
}

interface Props {
  current: Step | undefined;
  isBusy: boolean;
  attempts: Scene["attempts"];
  onPlay: (step: Step) => void;
}

export function Tour({ current, isBusy, attempts, onPlay }: Props): ReactNode {
  return (
    <section className="tour" aria-label="Tour">
      <ol>
        {STEPS.map((step, i) => (
          <li key={step.title}>
            <button
              type="button"
              aria-current={step === current ? "step" : undefined}
              aria-disabled={isBusy}
              onClick={() => !isBusy && onPlay(step)}
            >
              <span className="number">{step === current && isBusy ? <Spinner /> : i + 1}</span> {step.title}
            </button>
          </li>
        ))}
      </ol>
      <div aria-live="polite">
        <p>
          {current?.story ??
            "Take the tour, a step at a time, or look around as any of the sample people. All keys and servers are real."}
        </p>
        {attempts && (
          <ul className="attempts">
            {attempts.map((attempt) => (
              <li key={attempt.who} className={attempt.outcome === "opened" ? "opened" : undefined}>
                {attempt.outcome === "opened" ? <CircleCheck aria-hidden /> : <CircleX aria-hidden />}
                <span>
                  <strong>{attempt.who}:</strong> {verdict(attempt)}
                </span>
              </li>
            ))}
          </ul>
        )}
      </div>
    </section>
  );
}
