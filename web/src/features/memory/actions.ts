import { api, queryClient, unwrap } from "@/api";
import { attempt } from "@/shell";
import { confirm, toast } from "@/ui";
import type { Memory } from "./queries";

const at = ({ id }: Memory) => ({ params: { path: { id } } });

/** Also after a refusal, which mostly means that the page was out of date. */
function change(failed: string, send: () => Promise<unknown>) {
  const refresh = () => void queryClient.invalidateQueries({ queryKey: ["memories"] });
  return attempt(failed, () => send().finally(refresh));
}

export const setText = (memory: Memory, text: string) =>
  unwrap(api.PATCH("/api/v1/memories/{id}", { ...at(memory), body: { text, version: memory.version } }));

const takeBack = (memory: Memory) =>
  unwrap(api.POST("/api/v1/memories/{id}/undo", { ...at(memory), body: { version: memory.version } }));

export const undo = (memory: Memory) =>
  change("That was not undone.", async () => {
    const undone = await takeBack(memory);
    toast("Change undone", {
      label: "Redo",
      run: () => change("That was not redone.", () => takeBack(undone)),
    });
  });

export const remove = (memory: Memory) =>
  change("The memory was not removed.", async () => {
    await api.DELETE("/api/v1/memories/{id}", at(memory));
    toast("Memory removed", {
      label: "Undo",
      run: () => restore({ ...memory, version: memory.version + 1 }),
    });
  });

export const restore = (memory: Memory) =>
  change("The memory was not brought back.", async () => {
    await setText(memory, memory.text);
    toast("Memory brought back");
  });

export async function erase(memory: Memory) {
  const message = "Its history goes too. Chats that have already used it keep what was said in them.";
  if (
    !(await confirm({
      title: "Delete this memory for good?",
      message,
      action: "Delete for good",
      danger: true,
    }))
  )
    return;
  await change("The memory was not deleted.", () =>
    api.DELETE("/api/v1/memories/{id}", { params: { ...at(memory).params, query: { forever: true } } }),
  );
}
