import { expect, test } from "vitest";
import { decodeText, encodeText } from "./text";

const utf8 = (text: string) => new TextEncoder().encode(text);

test.each(["", "a\nb", "\ufeffa\r\nb\r\n", "\ufeff\ufeff日本語\n", "a\u2028b\ufffd"])(
  "%j is saved as it was",
  (raw) => {
    const decoded = decodeText(utf8(raw));
    expect(decoded?.readOnlyReason).toBeUndefined();
    expect(decoded?.text).not.toContain("\r");
    expect(decoded && encodeText(decoded.text, decoded.format)).toBe(raw);
  },
);

test.each(["a\r\nb\n", "a\rb"])("%j is shown, but not edited", (raw) => {
  expect(decodeText(utf8(raw))?.readOnlyReason).toMatch(/line ends/);
});

test("other encodings are shown, but not edited", () => {
  const notUtf8 = { readOnlyReason: expect.stringContaining("UTF-8") };
  expect(decodeText(Uint8Array.of(0x63, 0xe9))).toMatchObject({ text: "c\ufffd", ...notUtf8 });
  expect(decodeText(Uint8Array.of(0xff, 0xfe, 0x68, 0, 0x69, 0))).toMatchObject({ text: "hi", ...notUtf8 });
});

test("bytes with NUL are not text", () => {
  expect(decodeText(Uint8Array.of(0x7f, 0x45, 0, 1))).toBeUndefined();
});
