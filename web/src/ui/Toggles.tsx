import type { LucideIcon } from "lucide-react";
import { useId } from "react";
import { cx } from "@/lib/cx";
import styles from "./Toggles.module.css";

interface ToggleProps {
  label: string;
  hideLabel?: boolean;
  checked: boolean;
  disabled?: boolean;
  onChange(checked: boolean): void;
}

function Toggle({
  label,
  hideLabel,
  onChange,
  ...input
}: ToggleProps & { role?: "switch"; className?: string }) {
  return (
    <label className={styles.toggle}>
      <input type="checkbox" onChange={(event) => onChange(event.target.checked)} {...input} />
      <span className={cx(hideLabel && "visually-hidden")}>{label}</span>
    </label>
  );
}

/** For a setting that takes effect at once. */
export function Switch(props: ToggleProps) {
  return <Toggle role="switch" aria-checked={props.checked} className={styles.switch} {...props} />;
}

/** For a choice that a form submits. */
export function Checkbox(props: ToggleProps) {
  return <Toggle className={styles.checkbox} {...props} />;
}

interface SegmentedProps<Value extends string> {
  label: string;
  options: readonly { value: Value; label: string; icon?: LucideIcon }[];
  value: Value;
  onChange(value: Value): void;
}

/** Two to four choices side by side, as native radio buttons. */
export function Segmented<Value extends string>({ label, options, value, onChange }: SegmentedProps<Value>) {
  const name = useId();
  return (
    <div role="radiogroup" aria-label={label} className={styles.segmented}>
      {options.map(({ icon: Icon, ...option }) => (
        <label key={option.value} className={styles.segment}>
          <input
            type="radio"
            name={name}
            checked={option.value === value}
            onChange={() => onChange(option.value)}
          />
          {Icon && <Icon />}
          {option.label}
        </label>
      ))}
    </div>
  );
}
