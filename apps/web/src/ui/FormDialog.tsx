import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Modal } from "./Modal.tsx";
import { Callout, Spinner } from "./states.tsx";

interface Props {
  title: string;
  /** On the button. */
  verb: ReactNode;
  wide?: boolean;
  /** False keeps the button off. */
  isReady?: boolean;
  /** Gives the value of a named control. The dialog closes when this succeeds, and shows the error if it does not. */
  onSubmit: (field: (name: string) => string) => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** In a long form, an error would else be below the fold. */
const reveal = (element: HTMLElement | null): void => void element?.scrollIntoView({ block: "nearest" });

export function FormDialog({ title, verb, wide, isReady = true, onSubmit, onClose, children }: Props): ReactNode {
  const { mutate, isPending, error } = useMutation({
    mutationFn: (data: FormData) => onSubmit((name) => String(data.get(name) ?? "").trim()),
    onSuccess: onClose,
  });
  return (
    <Modal title={title} wide={wide} onClose={onClose}>
      <form
        className="dialog"
        onSubmit={(event) => {
          event.preventDefault();
          mutate(new FormData(event.currentTarget));
        }}
      >
        <div className="dialog-body">
          {children}
          {error && (
            <div ref={reveal}>
              <Callout tone="danger">{error.message}</Callout>
            </div>
          )}
        </div>
        <div className="dialog-foot">
          <button type="button" className="button" onClick={onClose}>
            Cancel
          </button>
          <button type="submit" className="button primary" disabled={isPending || !isReady}>
            {isPending && <Spinner />} {verb}
          </button>
        </div>
      </form>
    </Modal>
  );
}
