import { ChevronDown, CircleAlert, type LucideIcon } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";
import { cx } from "@/lib/cx";
import styles from "./Field.module.css";

interface Labelling {
  label: string;
  /** Keeps the label for screen readers only, where the surroundings already say it. */
  hideLabel?: boolean;
  hint?: ReactNode;
  error?: string | null;
  className?: string;
}

interface ControlProps {
  id: string;
  "aria-describedby"?: string;
  "aria-invalid"?: true;
}

/** A label, a hint and an error around any control, which must take the props it is handed. */
export function Field(props: Labelling & { children(control: ControlProps): ReactNode }) {
  const { label, hideLabel, hint, error, className, children } = props;
  const id = useId();
  const noteId = error || hint ? `${id}-note` : undefined;
  return (
    <div className={cx(styles.field, className)}>
      <label htmlFor={id} className={hideLabel ? "visually-hidden" : styles.label}>
        {label}
      </label>
      {children({ id, "aria-describedby": noteId, "aria-invalid": error ? true : undefined })}
      {error && (
        <p id={noteId} role="alert" className={styles.error}>
          <CircleAlert />
          {error}
        </p>
      )}
      {!error && hint && (
        <p id={noteId} className={styles.hint}>
          {hint}
        </p>
      )}
    </div>
  );
}

type TextFieldProps = Labelling & ComponentProps<"input"> & { icon?: LucideIcon };

export function TextField({
  label,
  hideLabel,
  hint,
  error,
  className,
  icon: Icon,
  ...input
}: TextFieldProps) {
  return (
    <Field {...{ label, hideLabel, hint, error, className }}>
      {(control) => (
        <div className={styles.box}>
          {Icon && <Icon className={styles.leading} />}
          <input className={styles.control} {...control} {...input} />
        </div>
      )}
    </Field>
  );
}

export function TextArea({
  label,
  hideLabel,
  hint,
  error,
  className,
  ...area
}: Labelling & ComponentProps<"textarea">) {
  return (
    <Field {...{ label, hideLabel, hint, error, className }}>
      {(control) => <textarea rows={3} className={cx(styles.control, styles.area)} {...control} {...area} />}
    </Field>
  );
}

/** The native list, with `<option>` children. */
export function Select({
  label,
  hideLabel,
  hint,
  error,
  className,
  ...select
}: Labelling & ComponentProps<"select">) {
  return (
    <Field {...{ label, hideLabel, hint, error, className }}>
      {(control) => (
        <div className={styles.box}>
          <select className={cx(styles.control, styles.select)} {...control} {...select} />
          <ChevronDown className={styles.trailing} />
        </div>
      )}
    </Field>
  );
}

/** Looks like a `Select`; for the trigger of a `Picker` in a form. */
export function SelectButton({ className, children, ...button }: ComponentProps<"button">) {
  return (
    <button type="button" className={cx(styles.box, styles.control, styles.select, className)} {...button}>
      <span className="truncate">{children}</span>
      <ChevronDown className={styles.trailing} />
    </button>
  );
}
