import { X } from "lucide-react";
import { type ReactNode, useId } from "react";
import { cx } from "@/lib/cx";
import { useIsPhone } from "@/lib/media";
import { IconButton } from "./Button";
import styles from "./Dialog.module.css";
import { Modal } from "./Modal";

interface DialogProps {
  title: string;
  description?: ReactNode;
  /** Without it the dialog cannot be dismissed. */
  onClose?(): void;
  /** Enter in a field, or an action with `type="submit"`, calls it once the fields are valid. */
  onSubmit?(): void;
  /** Buttons, the main one last. */
  actions?: ReactNode;
  size?: "normal" | "wide" | "full";
  role?: "alertdialog";
  children?: ReactNode;
}

/** Open while rendered; a bottom sheet on a phone. An element with `data-autofocus` gets the focus. */
export function Dialog({
  title,
  description,
  onClose,
  onSubmit,
  actions,
  size,
  role,
  children,
}: DialogProps) {
  const id = useId();
  const Frame = onSubmit ? "form" : "div";
  return (
    <Modal
      shape={useIsPhone() ? "sheet" : "centered"}
      role={role}
      aria-labelledby={`${id}-title`}
      aria-describedby={description ? `${id}-description` : undefined}
      className={cx(size && styles[size])}
      onClose={onClose}
    >
      <Frame
        className={styles.frame}
        onSubmit={
          onSubmit &&
          ((event) => {
            event.preventDefault();
            onSubmit();
          })
        }
      >
        <h2 id={`${id}-title`} className={styles.title}>
          {title}
        </h2>
        <div className={styles.body}>
          {description && (
            <div id={`${id}-description`} className={styles.description}>
              {description}
            </div>
          )}
          {children}
        </div>
        {actions && <div className={styles.actions}>{actions}</div>}
        {/* Last, so that the first field or action takes the focus. */}
        {onClose && <IconButton icon={X} label="Close" className={styles.close} onClick={onClose} />}
      </Frame>
    </Modal>
  );
}
