import { act, renderHook } from "@testing-library/react";
import { expect, it, vi } from "vitest";
import { clearDrafts, useDraft } from "./drafts";

it("keeps a draft for each key until they are cleared", () => {
  const { result, rerender } = renderHook(useDraft, { initialProps: "first" });
  act(() => result.current[1]("hello"));
  rerender("second");
  expect(result.current[0]).toBe("");
  rerender("first");
  expect(result.current[0]).toBe("hello");
  act(clearDrafts);
  expect([result.current[0], localStorage.length]).toEqual(["", 0]);
});

it("follows what another tab does to a draft", () => {
  const { result } = renderHook(() => useDraft("shared"));
  act(() => result.current[1]("hello"));
  localStorage.removeItem("stoa:draft:shared");
  act(() => void dispatchEvent(new StorageEvent("storage", { key: "stoa:draft:shared" })));
  expect(result.current[0]).toBe("");
});

it("takes typing when storage is refused", () => {
  vi.stubGlobal("localStorage", undefined);
  const { result } = renderHook(() => useDraft("refused"));
  act(() => result.current[1]((text) => `${text}a`));
  expect(result.current[0]).toBe("a");
});
