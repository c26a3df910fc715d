import { expect, it } from "vitest";
import { pathResolver } from "./paths";

const resolve = pathResolver("w");

it("leads to a file of the workspace", () => {
  expect(resolve("./notes/a%20b.md#top", "link")).toBe("/files/notes/a%20b.md?workspace=w");
  expect(resolve("a&download=true.png", "image")).toMatch(
    /workspaces\/w\/content\?path=a%26download%3Dtrue\.png$/,
  );
});

it.each(["../settings", "a/%2e%2e/%2e%2e/b", "/etc/passwd", "%E0%A4%A", "."])(
  "leads nowhere for %s",
  (path) => {
    expect(resolve(path, "link")).toBeUndefined();
  },
);
