import { expect, test } from "vitest";
import { inOrder } from "./order";

const order = (ids: string, held?: string) =>
  inOrder(
    [...ids].map((id) => ({ id })),
    held ? [...held] : undefined,
  )
    .map(({ id }) => id)
    .join("");

test("an item that two pages hold shows once", () => expect(order("abbc")).toBe("abc"));

test("nothing new comes in above the rows that are held", () => expect(order("xacy", "abc")).toBe("acxy"));
