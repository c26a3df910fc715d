import { expect, test } from "vitest";
import type { Task, TaskStatus } from "../queries";
import { inPlaces, withMoves } from "./arrange";

const card = (id: string, status: TaskStatus = "backlog") => ({ id, status }) as Task;
const column = (status: TaskStatus, total: number, ...ids: string[]) => ({
  status,
  total,
  items: ids.map((id) => card(id, status)),
  next_cursor: null,
});
const outline = (columns: ReturnType<typeof withMoves>) =>
  columns.map(({ total, items }) => `${total}: ${items.map(({ id }) => id).join("")}`);

test("a move shows before the server has it, and once after", () => {
  const moves = new Map([["a", { status: "done" as const }]]);
  const before = [column("backlog", 40, "a", "b"), column("done", 1, "c")];
  const after = [column("backlog", 39, "b"), column("done", 2, "a", "c")];
  expect(outline(withMoves(before, moves))).toEqual(["39: b", "2: ac"]);
  expect(outline(withMoves(after, moves))).toEqual(["39: b", "2: ac"]);
});

test("a card that was read in two columns shows in one", () => {
  const columns = [column("in_progress", 1, "a"), column("in_review", 1, "a")];
  expect(outline(withMoves(columns, new Map()))).toEqual(["0: ", "1: a"]);
});

test("held cards keep their places, and only someone else's move leaves a gap", () => {
  const held = ["a", "b", "c", "d"].map((id) => ({ task: card(id), hasLeft: false }));
  const slots = inPlaces(held, [card("e"), card("d"), card("a")], (id) => id === "c");
  expect(slots.map(({ task, hasLeft }) => (hasLeft ? "_" : task.id)).join("")).toBe("a_de");
});
