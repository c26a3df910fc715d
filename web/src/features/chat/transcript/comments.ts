import type { Comment } from "@/features/comments/queries";
import type { Row } from "./rows";

/**
 * Puts each comment after the rows that began before it. Comments from outside `held`, the numbers of the messages
 * that are loaded, are left out. Each takes a neighbour's number, by which the scroll window draws it.
 */
export function withComments(rows: Row[], comments: Comment[], held: { from: number; to: number }): Row[] {
  const waiting = comments.filter(({ after_number }) => held.from <= after_number && after_number <= held.to);
  if (waiting.length === 0) return rows;
  const joined: Row[] = [];
  let next = 0;
  function addBefore(limit: number) {
    for (let comment = waiting[next]; comment && comment.after_number < limit; comment = waiting[++next]) {
      const number = joined.at(-1)?.last ?? rows[0]?.first ?? 1;
      joined.push({ kind: "comment", comment, key: comment.id, first: number, last: number });
    }
  }
  for (const row of rows) {
    addBefore(row.first);
    joined.push(row);
  }
  addBefore(Infinity);
  return joined;
}
