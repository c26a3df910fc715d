import { X } from "lucide-react";
import { type ComponentProps, cloneElement, type ReactElement, type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { useIsPhone } from "@/lib/media";
import type { Placement } from "./anchoring";
import { IconButton } from "./Button";
import { Modal } from "./Modal";
import styles from "./Popover.module.css";

export interface PopoverProps {
  /** Its name, which a phone shows as the sheet's title. */
  label: string;
  /** The button that opens it. */
  trigger: ReactElement<ComponentProps<"button">>;
  placement?: Placement;
  holds?: "dialog" | "menu";
  className?: string;
  children(close: () => void): ReactNode;
}

/** Content beside a button on a desk, and in a bottom sheet on a phone. */
export function Popover({ label, trigger, placement, holds = "dialog", className, children }: PopoverProps) {
  const [anchor, setAnchor] = useState<HTMLElement | null>(null);
  const isPhone = useIsPhone();
  // At once, so that the focus is back on the trigger before a chosen action moves it elsewhere.
  const close = () => flushSync(() => setAnchor(null));

  return (
    <>
      {cloneElement(trigger, {
        "aria-haspopup": holds,
        "aria-expanded": anchor !== null,
        onClick(event) {
          trigger.props.onClick?.(event);
          // Safari does not focus a clicked button, and the focus should return to this one.
          event.currentTarget.focus();
          setAnchor(event.currentTarget);
        },
      })}
      {anchor && (
        <Modal
          key={isPhone ? "sheet" : "anchored"}
          shape={isPhone ? "sheet" : "anchored"}
          anchor={isPhone ? undefined : anchor}
          placement={placement}
          aria-label={label}
          className={className}
          onClose={close}
        >
          {isPhone && (
            <div className={styles.header}>
              <h2 className="truncate">{label}</h2>
              <IconButton icon={X} label="Close" onClick={close} />
            </div>
          )}
          {children(close)}
        </Modal>
      )}
    </>
  );
}
