import { Check, type LucideIcon } from "lucide-react";
import { createContext, type KeyboardEvent, type ReactNode, use } from "react";
import { cx } from "@/lib/cx";
import { indexAfterKey } from "@/lib/keyboard";
import styles from "./Options.module.css";
import { Popover, type PopoverProps } from "./Popover";

const CloseMenu = createContext(() => {});

function moveFocus(event: KeyboardEvent<HTMLElement>) {
  const items = [...event.currentTarget.querySelectorAll<HTMLElement>("button:enabled")];
  const current = items.indexOf(document.activeElement as HTMLElement);
  const next = indexAfterKey(event.key, current, items.length);
  const inTurn = [...items.slice(current + 1), ...items];
  const startsWithKey = (item: HTMLElement) =>
    /^\S$/.test(event.key) && item.textContent?.toLowerCase().startsWith(event.key.toLowerCase());
  const target = next === undefined ? inTurn.find(startsWithKey) : items[next];
  if (!target || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  target.focus();
}

type MenuProps = Pick<PopoverProps, "label" | "trigger" | "placement"> & { children: ReactNode };

export function Menu({ children, ...popover }: MenuProps) {
  return (
    <Popover holds="menu" {...popover}>
      {(close) => (
        <div
          role="menu"
          aria-label={popover.label}
          tabIndex={-1}
          data-autofocus
          className={cx(styles.list, styles.menu)}
          onKeyDown={(event) => {
            if (event.key !== "Tab") return moveFocus(event);
            event.preventDefault();
            close();
          }}
        >
          <CloseMenu value={close}>{children}</CloseMenu>
        </div>
      )}
    </Popover>
  );
}

interface MenuItemProps {
  icon?: LucideIcon;
  /** Makes it one of several choices. */
  checked?: boolean;
  danger?: boolean;
  disabled?: boolean;
  /** A shortcut or a count, at the far end. */
  hint?: string;
  onSelect(): void;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, checked, danger, disabled, hint, onSelect, children }: MenuItemProps) {
  const close = use(CloseMenu);
  const semantics =
    checked === undefined ? { role: "menuitem" } : { role: "menuitemradio", "aria-checked": checked };
  return (
    <button
      type="button"
      {...semantics}
      tabIndex={-1}
      disabled={disabled}
      className={cx(styles.option, danger && styles.danger)}
      onPointerMove={(event) => event.pointerType === "mouse" && event.currentTarget.focus()}
      onClick={() => {
        close();
        onSelect();
      }}
    >
      {Icon && <Icon />}
      <span className={styles.label}>{children}</span>
      {hint && <span className={styles.hint}>{hint}</span>}
      {checked && <Check className={styles.check} />}
    </button>
  );
}

export function MenuSeparator() {
  return <hr className={styles.separator} />;
}
