type Named = Pick<File, "name">;

const MAX_NAME_CHARS = 100;
const isLog = ({ name }: Named) => name.endsWith("-wal");

/** A file takes the place of an earlier one of its name. SQLite makes a `-shm` file anew, so it is left out. */
export function withFiles<Each extends Named>(chosen: Each[], added: Each[]): Each[] {
  const all = [...chosen, ...added].filter(({ name }) => !name.endsWith("-shm"));
  return [...new Map(all.map((file) => [file.name, file])).values()];
}

/** The databases that came without their log, which may hold their newest rows. */
export const withoutLog = (files: Named[]) =>
  files.filter(({ name }) => name.endsWith(".db") && !files.some((it) => it.name === `${name}-wal`));

export const strayLogs = (files: Named[]) =>
  files.filter((log) => isLog(log) && !files.some(({ name }) => `${name}-wal` === log.name));

/** What the import is called: "state.db", or "state.db and 2 more". */
export function nameOf(files: Named[]): string {
  const [first, ...others] = files.filter((file) => !isLog(file));
  const name = [...(first?.name ?? "")].slice(0, MAX_NAME_CHARS).join("");
  return others.length > 0 ? `${name} and ${others.length} more` : name;
}
