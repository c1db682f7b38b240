import { ChevronLeft, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { useSession } from "../app/session.ts";
import { StepButton } from "../ui/StepButton.tsx";

/** Steps through the files of the list that led here. Back still returns to that list. */
export function Neighbours({ id }: { id: string }): ReactNode {
  const { files } = useSession().browsing;
  const navigate = useNavigate();
  const at = files.indexOf(id);
  if (at < 0 || files.length < 2) return null;
  const stepTo = (other: string | undefined): (() => unknown) | undefined =>
    other === undefined ? undefined : () => navigate(`/file/${other}`, { replace: true });
  return (
    <nav className="neighbours" aria-label="Files in the list">
      <StepButton label="Previous file" icon={ChevronLeft} onStep={stepTo(files[at - 1])} />
      <small>
        {(at + 1).toLocaleString()} of {files.length.toLocaleString()}
      </small>
      <StepButton label="Next file" icon={ChevronRight} onStep={stepTo(files[at + 1])} />
    </nav>
  );
}
