import { expect, test } from "vitest";
import { overallSummary, type Turn } from "./turns";

const turn = (hasChanges: boolean, summary?: string): Turn => ({
  runId: "",
  hasSucceeded: true,
  hasChanges,
  summary,
});

test.each([
  ["the last turn with changes", [turn(true, "Begun"), turn(true, "Fixed"), turn(false, "Welcome")], "Fixed"],
  ["the turn that finished it", [turn(true), turn(false, "Fixed"), turn(false, "Welcome")], "Fixed"],
  ["the last turn, if none changed a file", [turn(false, "Maybe"), turn(false, "Yes")], "Yes"],
  ["nothing, while the work has no summary", [turn(true, "Begun"), turn(true)], undefined],
])("everything is summed up by %s", (_, turns, summary) => expect(overallSummary(turns)).toBe(summary));
