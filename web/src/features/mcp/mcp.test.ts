import { describe, expect, it } from "vitest";
import { excludingPattern, isOffered, withTool } from "./filter";
import { readSnippet } from "./snippet";

describe("a tool filter", () => {
  it("takes a star for any text", () => {
    const includes = (entry: string) => isOffered({ include: [entry] }, "get_file");
    expect(["get_file", "get_*", "*file", "*", "g*_*e", "get_file*"].filter((it) => !includes(it))).toEqual(
      [],
    );
    expect(["get", "get_*s", "*x*", "get_f*_file", "get.file"].filter(includes)).toEqual([]);
  });

  it("switches one tool and no other, and keeps its patterns", () => {
    const names = ["get_a", "get_b", "put"];
    const lists = [[], ["put"], ["get_*"], ["get_*", "get_a"], ["get_a", "put"]];
    const patterns = (list: string[] = []) => list.filter((entry) => entry.includes("*"));
    for (const filter of lists.flatMap((include) => lists.map((exclude) => ({ include, exclude })))) {
      for (const name of names.filter((each) => !excludingPattern(filter, each))) {
        const next = withTool(filter, name, !isOffered(filter, name));
        expect(names.filter((each) => isOffered(next, each) !== isOffered(filter, each))).toEqual([name]);
        expect(patterns(next.include)).toEqual(patterns(filter.include));
        expect(patterns(next.exclude)).toEqual(patterns(filter.exclude));
      }
    }
  });
});

describe("a pasted snippet", () => {
  it("becomes a shell line with its arguments quoted", () => {
    const server = { command: "npx", args: ["-y", "@a/b", "it's $HOME", "", 8], env: { KEY: "k" } };
    expect(readSnippet(JSON.stringify({ mcpServers: { "My Notes": server } }))).toEqual([
      {
        name: "my-notes",
        type: "stdio",
        target: `npx -y @a/b 'it'\\''s $HOME' '' 8`,
        credentials: [["KEY", "k"]],
      },
    ]);
  });

  it("may be a part of a file", () => {
    expect(readSnippet('"wiki": {"url": "https://example.com/mcp", "headers": {"A": "b"}},')).toEqual([
      { name: "wiki", type: "http", target: "https://example.com/mcp", credentials: [["A", "b"]] },
    ]);
  });

  it("is not found in other text", () => {
    expect(["npx a", "{", "null", '"a"', '{"mcpServers": 1}', '{"a": {}}'].flatMap(readSnippet)).toEqual([]);
  });
});
