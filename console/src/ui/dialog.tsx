import { type ReactNode, useId, useLayoutEffect, useRef, useState } from 'react';
import { Toast } from './toast';

interface Props {
  title: string;
  /** A drawer stands at the side, at full height. */
  drawer?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. The browser keeps the focus inside, and gives it back afterwards. */
export function Dialog({ title, drawer, onClose, children }: Props): ReactNode {
  const id = useId();
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>('input, select, textarea')?.focus();
    return () => dialog?.close();
  }, []);

  return (
    <dialog
      ref={ref}
      className={drawer ? 'drawer' : undefined}
      aria-labelledby={id}
      closedby={drawer ? 'any' : undefined}
      onCancel={(event) => {
        // A file input's dismissed picker sends one too.
        if (event.target === event.currentTarget) onClose();
      }}
    >
      <div className="heading">
        <h2 id={id}>{title}</h2>
        <button className="quiet actions" aria-label="Close this panel" onClick={onClose}>
          ✕
        </button>
      </div>
      <div className="stack">{children}</div>
      {/* The page's own is behind the backdrop, where a screen reader does not hear it. */}
      {drawer && <Toast />}
    </dialog>
  );
}

interface ButtonProps {
  label: string;
  title?: string;
  children: (close: () => void) => ReactNode;
}

export function DialogButton({ label, title = label, children }: ButtonProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  return (
    <>
      <button onClick={() => setOpen(true)}>{label}</button>
      {isOpen && (
        <Dialog title={title} onClose={close}>
          {children(close)}
        </Dialog>
      )}
    </>
  );
}
