import { fireEvent, render, screen } from "@testing-library/react";
import { expect, it } from "vitest";
import { CommandOutput } from "./CommandOutput";
import { terminalLines } from "./terminalText";

it("drops colour codes and overwritten progress", () => {
  expect(terminalLines("\x1b[1;31mred\x1b[0m\r\n10%\r100%\n\x1b]0;title\x07done\n\n")).toEqual([
    "red",
    "100%",
    "done",
  ]);
});

it("shows the first and last twenty lines until it is unfolded", () => {
  const output = Array.from({ length: 100 }, (_, index) => index + 1).join("\n");
  const { container } = render(<CommandOutput output={output} />);
  const shown = () => [...container.querySelectorAll("pre")].flatMap((pre) => pre.textContent.split("\n"));
  expect(shown().slice(19, 21)).toEqual(["20", "81"]);
  fireEvent.click(screen.getByRole("button", { name: "Show all 100 lines" }));
  expect(shown()).toHaveLength(100);
});
