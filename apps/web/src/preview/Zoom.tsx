import { ZoomIn, ZoomOut } from "lucide-react";
import type { ReactNode } from "react";
import { StepButton } from "../ui/StepButton.tsx";

/** At 1, a page fits the preview's width. */
const STEPS = [1, 1.5, 2, 3];

export function Zoom({ zoom, onZoom }: { zoom: number; onZoom: (zoom: number) => void }): ReactNode {
  const stepBy = (steps: number): (() => void) | undefined => {
    const next = STEPS[STEPS.indexOf(zoom) + steps];
    return next ? () => onZoom(next) : undefined;
  };
  return (
    <div className="pager">
      <StepButton label="Zoom out" icon={ZoomOut} onStep={stepBy(-1)} />
      <span aria-live="polite">{zoom * 100}%</span>
      <StepButton label="Zoom in" icon={ZoomIn} onStep={stepBy(1)} />
    </div>
  );
}
