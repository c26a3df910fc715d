import { act, renderHook } from "@testing-library/react";
import { expect, it, vi } from "vitest";
import { splitForSpeech, useReadAloud } from "./readAloud";

it("splits at sentences, and long ones between words", () => {
  expect(splitForSpeech("It costs 1.5 euros. Really?\n好。是")).toEqual([
    "It costs 1.5 euros.",
    "Really?",
    "好。",
    "是",
  ]);
  const pieces = splitForSpeech("seventy ".repeat(60));
  expect(pieces.flatMap((piece) => piece.split(" "))).toEqual(Array(60).fill("seventy"));
  expect(pieces).toHaveLength(3);
});

it("reads for one component at a time", () => {
  const spoken: { onerror(): void; onend(): void }[] = [];
  vi.stubGlobal("SpeechSynthesisUtterance", class {});
  vi.stubGlobal("speechSynthesis", { speak: (utterance: never) => spoken.push(utterance), cancel() {} });
  const { result } = renderHook(() => [useReadAloud(), useReadAloud()] as const);
  const speaking = () => result.current.map((reader) => reader.speaking);

  act(() => result.current[0].toggle("First."));
  act(() => result.current[1].toggle("Second."));
  act(() => spoken[0]?.onerror());
  expect(speaking()).toEqual([false, true]);
  act(() => spoken[1]?.onend());
  expect(speaking()).toEqual([false, false]);
});
