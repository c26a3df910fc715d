import { expect, test } from "vitest";
import { type Hit, hitTitle } from "./queries";

test("a hit in a chat without a title is not named like the command for a new one", () => {
  expect(hitTitle({ title: null } as Hit)).toBe("Untitled chat");
  expect(hitTitle({ title: "Herons" } as Hit)).toBe("Herons");
});
