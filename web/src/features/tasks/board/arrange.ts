import type { Schemas } from "@/api";
import type { Task, TaskStatus } from "../queries";

type Column = Schemas["BoardColumn"];

/** The server's columns, with the moves that it has not confirmed yet. */
export function withMoves(columns: Column[], moves: ReadonlyMap<string, { status: TaskStatus }>): Column[] {
  // Columns and pages are read one by one, so a card that moves meanwhile can be in two.
  const cards = new Map(columns.flatMap(({ items }) => items).map((task) => [task.id, task]));
  const placeOf = (task: Task) => moves.get(task.id)?.status ?? task.status;
  const moved = [...cards.values()].filter((task) => placeOf(task) !== task.status);
  return columns.map((column) => {
    const { status } = column;
    const staying = column.items.filter((task) => cards.get(task.id) === task && placeOf(task) === status);
    const state = status === "in_progress" ? "queued" : null;
    const arriving = moved
      .filter((task) => placeOf(task) === status)
      .map((task): Task => ({ ...task, status, state, since: new Date().toISOString() }));
    const items = status === "in_review" ? [...staying, ...arriving] : [...arriving, ...staying];
    return { ...column, items, total: column.total + items.length - column.items.length };
  });
}

/** A place in a column. One whose card has left keeps its room. */
interface Slot {
  task: Task;
  hasLeft: boolean;
}

/** The cards in the places that they had, newcomers last. Those that this person has moved leave no gap. */
export function inPlaces(held: Slot[], items: Task[], isOwnMove: (id: string) => boolean): Slot[] {
  const current = new Map(items.map((task) => [task.id, task]));
  const known = new Set(held.map(({ task }) => task.id));
  const kept = held
    .filter(({ task }) => current.has(task.id) || !isOwnMove(task.id))
    .map(({ task }) => ({ task: current.get(task.id) ?? task, hasLeft: !current.has(task.id) }));
  return [...kept, ...items.filter(({ id }) => !known.has(id)).map((task) => ({ task, hasLeft: false }))];
}
