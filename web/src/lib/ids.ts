/** A random UUID. `crypto.randomUUID` is missing on plain-http origins; `getRandomValues` is not. */
export function newId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  const hex = Array.from(bytes, (byte, index) => {
    const withVersion = index === 6 ? (byte & 0x0f) | 0x40 : byte;
    const withVariant = index === 8 ? (byte & 0x3f) | 0x80 : withVersion;
    return withVariant.toString(16).padStart(2, "0");
  });
  return hex.join("").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
