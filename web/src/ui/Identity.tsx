import styles from "./Identity.module.css";

export const PROJECT_COLORS = [
  "blue",
  "teal",
  "green",
  "yellow",
  "orange",
  "red",
  "pink",
  "purple",
  "gray",
] as const;
export type ProjectColor = (typeof PROJECT_COLORS)[number];

/** The CSS value of a project's colour in the current theme. */
export const projectColor = (color: ProjectColor) => `var(--project-${color})`;

/** Decoration: put the project's name beside it. */
export function ColorDot({ color }: { color: ProjectColor }) {
  return <span className={styles.dot} style={{ background: projectColor(color) }} />;
}

/** Decoration: put the person's name beside it. The same name always gets the same colour. */
export function Avatar({ name }: { name: string }) {
  const words = name.trim().split(/\s+/);
  const initials = [words[0], words.slice(1).at(-1)].map((word = "") => [...word][0] ?? "").join("");
  const sum = [...name].reduce((total, letter) => total + (letter.codePointAt(0) ?? 0), 0);
  const color = projectColor(PROJECT_COLORS[sum % PROJECT_COLORS.length] ?? "gray");
  return (
    <span
      aria-hidden
      className={styles.avatar}
      style={{ background: `color-mix(in srgb, ${color} 24%, transparent)` }}
    >
      {initials.toUpperCase()}
    </span>
  );
}

export function Logo({ size = 22 }: { size?: number }) {
  return (
    <svg aria-hidden="true" viewBox="0 0 32 32" width={size} height={size} className={styles.logo}>
      <rect width="32" height="32" rx="7.5" fill="var(--accent)" />
      <path
        fill="var(--on-fill)"
        d="M16 6.2 25 11v1.5H7V11zM8.5 14h3v8h-3zM14.5 14h3v8h-3zM20.5 14h3v8h-3zM7 23.5h18v2H7z"
      />
    </svg>
  );
}
