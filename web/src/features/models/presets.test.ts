import { expect, test } from "vitest";
import { COMPATIBLE, connectionFor, needsContextWindow, PRESETS, providerOf } from "./presets";

test("any address is named after its host, and an empty key is none", () => {
  expect(providerOf({ preset: COMPATIBLE, base_url: " http://models.example:8000/v1 ", key: " " })).toEqual({
    name: "models.example:8000",
    protocol: "openai",
    dialect: {},
    base_url: "http://models.example:8000/v1",
    key: null,
  });
});

test("only Ollama is asked for its window, under whatever name", () => {
  const asked = PRESETS.filter((preset) => needsContextWindow(providerOf(connectionFor(preset))));
  expect(asked.map(({ name }) => name)).toEqual(["Ollama"]);
  expect(needsContextWindow({ name: "Basement", base_url: "http://models.example:11434/v1" })).toBe(true);
});
