import { act, renderHook } from "@testing-library/react";
import { useState } from "react";
import { expect, it, vi } from "vitest";
import { useDictation } from "./dictation";

class FakeRecognition {
  static last: FakeRecognition;
  onresult?: (event: unknown) => void;
  onerror?: (event: unknown) => void;
  onend?: () => void;
  start() {
    FakeRecognition.last = this;
  }
  stop() {
    this.onend?.();
  }
  abort = this.stop;
}

const hear = (...phrases: string[]) =>
  act(() => FakeRecognition.last.onresult?.({ results: phrases.map((transcript) => [{ transcript }]) }));

function useField(onError: (message: string) => void) {
  const [text, setText] = useState("Typed.");
  return { text, setText, ...useDictation({ text, onText: setText, onError }) };
}

function dictate(onError = vi.fn()) {
  vi.useFakeTimers();
  vi.stubGlobal("webkitSpeechRecognition", FakeRecognition);
  const { result } = renderHook(() => useField(onError));
  act(() => result.current.toggle());
  return result;
}

it("is unsupported where the browser has no recognition", () => {
  expect(renderHook(() => useField(vi.fn())).result.current.supported).toBe(false);
});

it("appends live text, and stops after two seconds of silence", () => {
  const field = dictate();
  hear("fix the tacks");
  act(() => vi.advanceTimersByTime(1500));
  hear("fix the tax", " bug");
  act(() => vi.advanceTimersByTime(1999));
  expect(field.current).toMatchObject({ text: "Typed. fix the tax bug", listening: true });
  act(() => vi.advanceTimersByTime(1));
  expect(field.current.listening).toBe(false);
});

it("does not bring back a message that was sent in mid-dictation", () => {
  const field = dictate();
  hear("send");
  act(() => field.current.setText(""));
  hear("send this");
  expect(field.current).toMatchObject({ text: "", listening: false });
});

it("explains a refused microphone, but not silence", () => {
  const onError = vi.fn();
  dictate(onError);
  for (const error of ["no-speech", "not-allowed"]) FakeRecognition.last.onerror?.({ error });
  expect(onError.mock.calls).toEqual([[expect.stringContaining("microphone")]]);
});
