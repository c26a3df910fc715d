interface Person {
  name: string;
  email: string;
}

const fold = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** The ways in which the server lets `@` name someone. */
const namesOf = ({ name, email }: Person) => [
  name,
  name.split(" ")[0] ?? name,
  email,
  email.split("@")[0] ?? email,
];

/** By name, or by address where that name would fit someone else too. */
export function mentionOf(person: Person, members: Person[]): string {
  const isShared = members.some(
    (other) => other.email !== person.email && namesOf(other).map(fold).includes(fold(person.name)),
  );
  return `@${isShared ? person.email : person.name}`;
}

/** The mention that is being typed at the end of `text`: where its `@` is, and what follows that. */
export function openMention(text: string): { start: number; typed: string } | undefined {
  const match = /(?<![\w`])[@＠]((?:[^\s@][^\n@]{0,40})?)$/.exec(text);
  return match ? { start: match.index, typed: match[1] ?? "" } : undefined;
}

/** Whether the person's address or a word of their name begins so. */
export const fitsTyped = ({ name, email }: Person, typed: string) =>
  fold(` ${name}\n ${email}`).includes(` ${fold(typed)}`);

/** Cuts a text so that every second piece is a mention of one of these people. */
export function splitAtMentions(text: string, people: Person[]): string[] {
  const names = people
    .flatMap(namesOf)
    .filter(Boolean)
    .sort((a, b) => b.length - a.length);
  if (names.length === 0) return [text];
  const any = names.map((name) => name.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")).join("|");
  return text.split(new RegExp(`(?<![\\w\`])([@＠](?:${any}))(?!\\w)`, "i"));
}
