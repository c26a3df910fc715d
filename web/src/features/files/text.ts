/** What the editor does not show, and a save must put back. */
export interface TextFormat {
  hasByteOrderMark: boolean;
  lineEnd: "\n" | "\r\n";
}

export interface DecodedText {
  /** Its lines end in `\n`. */
  text: string;
  format: TextFormat;
  /** Why saving it would change more than was edited. */
  readOnlyReason?: string;
}

const MARK = "\ufeff";
const NOT_UTF8 = "It is not in UTF-8, so saving it here would damage it.";
const MIXED_LINE_ENDS = "Its line ends are mixed or unusual, so saving it here would change them.";
const UTF16_BY_MARK: Record<string, string> = { "255,254": "utf-16le", "254,255": "utf-16be" };

function decodeBytes(bytes: Uint8Array): { raw: string; isUtf8: boolean } {
  try {
    return { raw: new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes), isUtf8: true };
  } catch {
    return { raw: new TextDecoder(UTF16_BY_MARK[bytes.subarray(0, 2).join()]).decode(bytes), isUtf8: false };
  }
}

/** `undefined` if the bytes are not text at all. */
export function decodeText(bytes: Uint8Array): DecodedText | undefined {
  const { raw, isUtf8 } = decodeBytes(bytes);
  if (raw.includes("\0")) return undefined;
  const hasByteOrderMark = raw.startsWith(MARK);
  const format: TextFormat = { hasByteOrderMark, lineEnd: raw.includes("\r\n") ? "\r\n" : "\n" };
  const text = raw.slice(hasByteOrderMark ? 1 : 0).replace(/\r\n?/g, "\n");
  if (!isUtf8) return { text, format, readOnlyReason: NOT_UTF8 };
  return { text, format, readOnlyReason: encodeText(text, format) === raw ? undefined : MIXED_LINE_ENDS };
}

export function encodeText(text: string, { hasByteOrderMark, lineEnd }: TextFormat): string {
  return (hasByteOrderMark ? MARK : "") + text.replaceAll("\n", lineEnd);
}
