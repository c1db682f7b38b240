import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  label: string;
  icon: LucideIcon;
  /** Undefined where there is no further to go. */
  onStep: (() => unknown) | undefined;
}

/** At the end of its way it is dimmed, but keeps the keyboard's focus, which a disabled button would drop. */
export function StepButton({ label, icon: Icon, onStep }: Props): ReactNode {
  return (
    <button
      type="button"
      className="icon-button"
      aria-label={label}
      title={label}
      aria-disabled={!onStep}
      onClick={onStep}
    >
      <Icon aria-hidden />
    </button>
  );
}
