import type { Approval } from "./queries";

/** Completes "Allow the agent to …". */
export const reasonsOf = ({ rules }: Pick<Approval, "rules">) =>
  new Intl.ListFormat("en").format(rules.map(({ description }) => description));

/** Rounded down, so that it never promises time that is not there. */
export function timeLeft(milliseconds: number): string {
  const minutes = Math.floor(milliseconds / 60_000);
  if (minutes >= 2880) return `${Math.floor(minutes / 1440)} days left`;
  if (minutes >= 60) return `${Math.floor(minutes / 60)} h left`;
  return minutes >= 1 ? `${minutes} min left` : `${Math.max(0, Math.floor(milliseconds / 1000))} s left`;
}

/** Characters that reorder or hide text would let a command look like another, so they are spelt out. */
export const revealed = (text: string) =>
  text.replace(
    /(?![\n\t])[\p{Cc}\p{Cf}]/gu,
    (it) => `‹U+${it.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}›`,
  );
