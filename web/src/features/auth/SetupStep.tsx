import type { ReactNode } from "react";
import { BarePage } from "@/shell";
import styles from "./auth.module.css";

const STEPS = ["Account", "Model", "First reply"] as const;

interface SetupStepProps {
  step: (typeof STEPS)[number];
  title: string;
  description: string;
  children: ReactNode;
}

export function SetupStep({ step, title, description, children }: SetupStepProps) {
  return (
    <BarePage title={title} description={description}>
      <ol aria-label="Steps" className={styles.steps}>
        {STEPS.map((each) => (
          <li key={each} aria-current={each === step ? "step" : undefined}>
            {each}
          </li>
        ))}
      </ol>
      {children}
    </BarePage>
  );
}
