import { useId } from "react";
import styles from "./settings.module.css";

export interface Choice<Value> {
  value: Value;
  label: string;
  effect: string;
}

interface ChoicesProps<Value> {
  label: string;
  choices: readonly Choice<Value>[];
  value: Value;
  onChange(value: Value): void;
}

/** Radio buttons, each with a line that says what it does. */
export function Choices<Value extends string>({ label, choices, value, onChange }: ChoicesProps<Value>) {
  const name = useId();
  return (
    <div role="radiogroup" aria-label={label} className={styles.radios}>
      {choices.map((choice) => (
        <label key={choice.value}>
          <input
            type="radio"
            name={name}
            checked={choice.value === value}
            onChange={() => onChange(choice.value)}
          />
          {choice.label}
          <span>{choice.effect}</span>
        </label>
      ))}
    </div>
  );
}
