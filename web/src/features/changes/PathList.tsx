import styles from "./PathList.module.css";

const MAX_SHOWN = 20;

/** The files that stand against a merge or an undo. */
export function PathList({ paths }: { paths: string[] }) {
  if (paths.length === 0) return null;
  return (
    <ul aria-label="Files" className={styles.paths}>
      {paths.slice(0, MAX_SHOWN).map((path) => (
        <li key={path}>{path}</li>
      ))}
      {paths.length > MAX_SHOWN && <li>and {paths.length - MAX_SHOWN} more</li>}
    </ul>
  );
}
