import { X } from "lucide-react";
import { type KeyboardEventHandler, type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { Button } from "./Button";
import { ErrorNotice } from "./Notice";

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose: () => void;
  onKeyDown?: KeyboardEventHandler;
  children: ReactNode;
}

/** Open for as long as it is rendered. Focus starts on the element marked `data-autofocus`, and returns after. */
export function Dialog({ title, wide, onClose, onKeyDown, children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("[data-autofocus]")?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      className={wide ? "dialog wide" : "dialog"}
      aria-labelledby={titleId}
      onKeyDown={onKeyDown}
      onClose={(event) => {
        if (event.target === event.currentTarget && !event.currentTarget.open) onClose();
      }}
    >
      <div className="stack">
        <header className="row spread">
          <h2 id={titleId}>{title}</h2>
          <Button variant="quiet" icon={X} aria-label="Close" onClick={onClose} />
        </header>
        {children}
      </div>
    </dialog>
  );
}

interface ConfirmProps extends Pick<DialogProps, "title" | "onClose" | "children"> {
  verb: string;
  busy?: boolean;
  error?: Error | null;
  onConfirm: () => void;
}

export function Confirm({ title, verb, busy, error = null, onConfirm, onClose, children }: ConfirmProps) {
  return (
    <Dialog title={title} onClose={onClose}>
      <p>{children}</p>
      <ErrorNotice error={error} />
      <div className="row end">
        <Button onClick={onClose} data-autofocus>
          Cancel
        </Button>
        <Button variant="danger" busy={busy} onClick={onConfirm}>
          {verb}
        </Button>
      </div>
    </Dialog>
  );
}
