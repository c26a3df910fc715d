import { expect, test } from "vitest";
import { nameOf, strayLogs, withFiles, withoutLog } from "./files";
import { describeArrivals } from "./wording";

const named = (...names: string[]) => names.map((name) => ({ name }));

test("a database and its log are told apart from those that lack each other", () => {
  const files = withFiles(
    named("state.db"),
    named("state.db-wal", "state.db-shm", "state.db", "minions.db", "old.db-wal"),
  );
  expect(files).toEqual(named("state.db", "state.db-wal", "minions.db", "old.db-wal"));
  expect(withoutLog(files)).toEqual(named("minions.db"));
  expect(strayLogs(files)).toEqual(named("old.db-wal"));
  expect(nameOf(files)).toBe("state.db and 1 more");
});

test("only what is new or updated counts as having come", () => {
  const none = { imported: 0, updated: 0, unchanged: 0, refused: 0, attention: 0 };
  const counts = [
    { ...none, kind: "conversation", imported: 1200, updated: 1, refused: 4 },
    { ...none, kind: "skill", unchanged: 3 },
    { ...none, kind: "memory", imported: 1 },
  ] as const;
  expect(describeArrivals({ counts: [...counts] })).toBe("1,201 chats and 1 memory");
});
