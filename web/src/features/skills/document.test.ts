import { expect, test } from "vitest";
import { bodyOf, compose, tidyPath } from "./document";

test("only the front matter is left out of the instructions", () => {
  expect(bodyOf("\ufeff--- \r\nname: a\r\n---\r\nOne\n\n---\n\nTwo")).toBe("One\n\n---\n\nTwo");
  expect(bodyOf("---\nname: a\n...")).toBe("");
  expect(bodyOf("One\n---\nTwo\n---\n")).toBe("One\n---\nTwo\n---");
});

test("a name and a description cannot be mistaken for YAML", () => {
  expect(compose({ name: "No", description: 'Use when: a "PDF" #1', instructions: "Go " })).toBe(
    '---\nname: "No"\ndescription: "Use when: a \\"PDF\\" #1"\n---\n\nGo\n',
  );
  const whole = "---\nname: pasted\ndescription: As it is\n---\n";
  expect(compose({ name: "other", description: "", instructions: whole })).toBe(whole);
});

test("a path is spelt as the server will store it", () => {
  expect([" ./scripts\\run.sh", "skill.MD"].map(tidyPath)).toEqual(["scripts/run.sh", "SKILL.md"]);
});
