import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { fireEvent, render, screen, waitFor } from "@testing-library/react";
import { expect, it, vi } from "vitest";
import { Composer } from "./Composer";

vi.mock("@/features/users/useMe", () => ({ useMe: () => ({ id: "ana" }) }));

it.each([
  ["Safari, which leaves only key code 229", { keyCode: 229, isComposing: false }],
  ["other browsers", { keyCode: 13, isComposing: true }],
])("does not send on the Enter that ends a composition in %s", async (_, composing) => {
  const onSend = vi.fn(async () => {});
  render(
    <QueryClientProvider client={new QueryClient({ defaultOptions: { queries: { enabled: false } } })}>
      <Composer sessionId="chat" onSend={onSend}>
        {null}
      </Composer>
    </QueryClientProvider>,
  );
  const field = screen.getByRole("textbox", { name: "Message" });
  fireEvent.change(field, { target: { value: "にほん" } });
  const isLeftToBrowser = fireEvent.keyDown(field, { key: "Enter", ...composing });
  expect(isLeftToBrowser).toBe(true);

  fireEvent.change(field, { target: { value: "日本" } });
  fireEvent.keyDown(field, { key: "Enter", keyCode: 13 });
  await waitFor(() => expect(field).toHaveProperty("value", ""));
  expect(onSend).toHaveBeenCalledExactlyOnceWith(expect.objectContaining({ text: "日本" }));
});
