import { expect, test } from "vitest";
import type { Message } from "../state/reducer";
import { markMended } from "./mended";
import type { Call } from "./rows";

function step(outcome: string, given: object, name = "terminal"): Call {
  const call = { id: "1", name, arguments: JSON.stringify(given) };
  return {
    kind: "call",
    key: "",
    name,
    call,
    since: "",
    runId: null,
    result: { tool: { outcome } } as Message,
  };
}

const make = { command: "make" };
const edit = { path: "a", old_string: "b" };

test.each([
  ["the same command passes", [step("failed", make), step("failed", make), step("succeeded", make)], [0, 1]],
  ["it passes with more time", [step("failed", make), step("succeeded", { ...make, timeout: 600 })], [0]],
  ["it breaks again", [step("failed", make), step("succeeded", make), step("failed", make)], [0]],
  ["it passed only before", [step("succeeded", make), step("failed", make)], []],
  ["another passes", [step("failed", make), step("succeeded", { command: "ls" })], []],
  ["it passes elsewhere", [step("failed", make), step("succeeded", { ...make, workdir: "lib" })], []],
  ["it is only started", [step("failed", make), step("succeeded", { ...make, background: true })], []],
  ["it is stopped", [step("failed", make), step("cancelled", make)], []],
  ["the same edit works", [step("failed", edit, "patch"), step("succeeded", edit, "patch")], [0]],
  ["another edit works", [step("failed", edit, "patch"), step("succeeded", { path: "a" }, "patch")], []],
])("which failures are mended when %s", (_, calls, mended) => {
  markMended(calls);
  expect(calls.flatMap(({ isMended }, index) => (isMended ? [index] : []))).toEqual(mended);
});
