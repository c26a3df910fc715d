import { render, screen } from "@testing-library/react";
import { describe, expect, it, vi } from "vitest";
import { Markdown } from "./Markdown";
import { plainText } from "./parse";

vi.mock("./Formula", () => ({ Formula: ({ tex }: { tex: string }) => <var>{tex}</var> }));
vi.mock("./Diagram", () => ({ Diagram: () => <figure /> }));

function draw(text: string, props: Partial<Parameters<typeof Markdown>[0]> = {}) {
  return render(<Markdown text={text} {...props} />).container;
}
const textsOf = (root: Element, selector: string) =>
  [...root.querySelectorAll(selector)].map((each) => each.textContent);

describe("hostile text", () => {
  it.each([
    "<script>alert(1)</script>",
    '<img src="x" onerror="alert(1)">',
    '<iframe src="/api/v1/me"></iframe>',
    "<style>body { display: none }</style>",
    '<br onmouseover="alert(1)">',
  ])("shows %s as text", (html) => {
    const paragraph = draw(html).querySelector("p");
    expect(paragraph?.textContent).toBe(html);
    expect(paragraph?.children).toHaveLength(0);
  });

  it.each([
    "javascript:alert(1)",
    "JaVa&#x53;cript:alert(1)",
    "java&Tab;script:alert(1)",
    "data:text/html,x",
    "data:image/png;base64,AAAA",
    "blob:x",
    "//example.com",
    "/api/v1/auth/logout",
  ])("makes no link to %s", (address) => {
    expect(draw(`[press](${address})`).querySelector("a")).toBeNull();
  });

  it.each([
    "https://example.com/?secret",
    "//example.com/a.png",
    "/api/v1/me",
    "data:image/svg+xml;base64,AAAA",
  ])("does not load the image %s", (address) =>
    expect(draw(`![chart](${address})`).querySelector("img")).toBeNull(),
  );

  it("offers a remote image as a link that names its host and sends no referrer", () => {
    draw("![chart](https://example.com/a.png)");
    expect(screen.getByRole("link", { name: "chart · example.com" }).rel).toBe("noopener noreferrer");
  });

  it("asks the resolver about paths only", () => {
    const resolvePath = vi.fn((path: string) => `/files/${path}`);
    const root = draw("![a](a.png) ![b](https://example.com/b.png) [c](//example.com)", { resolvePath });
    expect(resolvePath.mock.calls).toEqual([["a.png", "image"]]);
    expect(root.querySelector("img")?.getAttribute("src")).toBe("/files/a.png");
  });

  it("takes a fence's label for no more than a name", () => {
    expect(textsOf(draw("```constructor\n<b>x</b>\n```"), "pre")).toEqual(["<b>x</b>"]);
  });
});

describe("mathematics", () => {
  it.each([
    ["so $x^2$.", "x^2"],
    ["so \\(a_1 * b_1\\)", "a_1 * b_1"],
    ["$$\na\n- b\n$$", "a\n- b"],
    ["before\n\\[ e = mc^2 \\]\nafter", "e = mc^2"],
    ["it costs $5, or $n$ each", "n"],
  ])("is found in %j", (text, tex) => expect(textsOf(draw(text), "var")).toEqual([tex]));

  it.each([
    "$5 and $10",
    "$5-$10",
    "5$ or 10$",
    "$HOME/$USER",
    "$(pwd)/$(date)",
    "$a `b$`",
    "`$x$`",
    "\\$x$",
    "\\[1\\] says",
  ])("is not found in %j", (text) => expect(textsOf(draw(text), "var")).toEqual([]));
});

describe("structure", () => {
  it("keeps a diff inside its fence", () => {
    const root = draw("```\n- old\n+ new\n# title\n```\nafter");
    expect(textsOf(root, "pre, p, li")).toEqual(["- old\n+ new\n# title", "after"]);
  });

  it("aligns a table's cells and breaks their lines", () => {
    const cell = draw("| a |\n|--:|\n| `x \\| y`<br>z |").querySelector("td");
    expect([cell?.style.textAlign, cell?.textContent, cell?.querySelectorAll("br").length]).toEqual([
      "right",
      "x | yz",
      1,
    ]);
  });

  it("numbers headings without gaps, below the page's own", () => {
    const headings = draw("### a\n##### b\n# c").querySelectorAll("[data-size]");
    expect([...headings].map(({ tagName }) => tagName)).toEqual(["H2", "H3", "H2"]);
  });

  it("finds a link's definition in another block", () => {
    expect(draw("[guide][1]\n\n[1]: https://example.com/guide").querySelector("a")?.href).toBe(
      "https://example.com/guide",
    );
  });

  it("links addresses but not file names", () => {
    expect(textsOf(draw("main.rs and https://example.com"), "a")).toEqual(["https://example.com"]);
  });

  it("decodes whole entities only", () => {
    expect(draw("&lt;&amp;&semi; &copyright;").textContent).toBe("<&; &copyright;");
  });

  it("gives a voice the words without marks or code", () => {
    expect(plainText("# Title\n\nSee **[this](https://example.com)** `file`.\n\n```\ncode\n```")).toBe(
      "Title\nSee this file.",
    );
  });
});

describe("streaming", () => {
  it.each([
    ["a **bo", "a bo"],
    ["a **bold*", "a bold"],
    ["a **", "a "],
    ["run `npm te", "run npm te"],
    ["**see `x", "see x"],
    ["see [the guide](https://exa", "see the guide"],
    ["2 ** 8 and", "2 ** 8 and"],
    ["`x**2` and", "x**2 and"],
  ])("shows %j as %j", (text, shown) => expect(draw(text, { streaming: true }).textContent).toBe(shown));

  it("draws a diagram only once its fence has closed", () => {
    for (const unfinished of [
      "```mermaid",
      "```mermaid\ngraph TD",
      "```mermaid\ngraph TD\n",
      "- ```mermaid\n  graph TD\n  ``",
    ]) {
      expect(draw(unfinished, { streaming: true }).querySelector("figure")).toBeNull();
    }
    expect(draw("```mermaid\ngraph TD\n```", { streaming: true }).querySelector("figure")).not.toBeNull();
  });

  it("keeps finished blocks in place, and ends as the stored text is drawn", () => {
    const text =
      "First *one*.\n\n1. a\n\n2. b\n\n| x | y |\n|---|---|\n| 1 | $z$ |\n\n```\ncode\n\nmore\n```\n\n**End**";
    const { container, rerender } = render(<Markdown text={text.slice(0, 15)} streaming />);
    const first = container.querySelector("p");
    for (let length = 16; length <= text.length; length++)
      rerender(<Markdown text={text.slice(0, length)} streaming />);
    expect(container.querySelector("p")).toBe(first);
    expect(container.innerHTML).toBe(draw(text).innerHTML);
  });
});

it("ends emphasis after Chinese punctuation", () => {
  expect(textsOf(draw("**注意：**这是中文"), "strong")).toEqual(["注意："]);
});

it("keeps footnotes as written", () => {
  const root = draw("Claim[^1]\n\n[^1]: note\n[^2]: *other*");
  expect(textsOf(root, "p")).toEqual(["Claim[^1]", "[^1]: note", "[^2]: other"]);
});
