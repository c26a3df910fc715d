import styles from "./Suggestions.module.css";

const ENTRY = /^(\/[\w-]+|[a-z]+|Its skills)(?: \[(.*?)\])?: (.*)$/;
const ALIGNED = /\S {2,}\S/;

/** Columns that are lined up with spaces need letters of one width. */
const inColumns = (line: string, index: number) =>
  ALIGNED.test(line) ? (
    <code key={index} className={styles.aligned}>
      {line}
    </code>
  ) : (
    `${line}\n`
  );

/** A command's answer. The lists that `/help` and `/tools` give are set as two columns. */
export function Notice({ text }: { text: string }) {
  const lines = text.split("\n");
  const entries = lines.map((line) => ENTRY.exec(line)).filter((entry) => entry !== null);
  if (entries.length < 3) return lines.map(inColumns);
  return (
    <>
      <dl className={styles.entries}>
        {entries.map(([line, name, argument, description]) => (
          <div key={line}>
            <dt>
              <b>{name}</b> {argument}
            </dt>
            <dd>{description}</dd>
          </div>
        ))}
      </dl>
      {lines.filter((line) => !ENTRY.test(line)).join("\n")}
    </>
  );
}
