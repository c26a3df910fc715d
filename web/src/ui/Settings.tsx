import { type ReactNode, useId } from "react";
import styles from "./Settings.module.css";

interface SettingsSectionProps {
  title: string;
  description?: ReactNode;
  action?: ReactNode;
  /** `SettingsRow`s, a `Table`, or a `Card` with a form. */
  children: ReactNode;
}

export function SettingsSection({ title, description, action, children }: SettingsSectionProps) {
  const id = useId();
  return (
    <section aria-labelledby={id} className={styles.section}>
      <div className={styles.header}>
        <div className={styles.text}>
          <h2 id={id} className={styles.title}>
            {title}
          </h2>
          {description && <p className={styles.description}>{description}</p>}
        </div>
        {action}
      </div>
      <div>{children}</div>
    </section>
  );
}

interface SettingsRowProps {
  label: string;
  description?: ReactNode;
  /** The control, with the same label and `hideLabel`. */
  children: ReactNode;
}

/** Neighbouring rows join into one card. */
export function SettingsRow({ label, description, children }: SettingsRowProps) {
  return (
    <div className={styles.row}>
      <div className={styles.text}>
        <p className={styles.label}>{label}</p>
        {description && <p className={styles.description}>{description}</p>}
      </div>
      <div className={styles.control}>{children}</div>
    </div>
  );
}
