import type { Page } from "@playwright/test";
import { body, type Person } from "./stack";

/** The default workspace of a person or of one of their projects, through the API. */
export async function workspaceOf({ api }: Person, projectId: string | null = null) {
  const { items } = body(await api.GET("/api/v1/workspaces"));
  const id = items.find(({ project_id, is_default }) => is_default && project_id === projectId)?.id ?? "";
  const at = (path: string) => ({ params: { path: { id }, query: { path } } });
  return {
    id,
    write: (path: string, content: string | Buffer) =>
      api.PUT("/api/v1/workspaces/{id}/content", { ...at(path), body: "", bodySerializer: () => content }),
    async read(path: string) {
      const answer = await api.GET("/api/v1/workspaces/{id}/content", {
        ...at(path),
        parseAs: "arrayBuffer",
      });
      return Buffer.from(body(answer)).toString();
    },
    remove: (path: string) => api.DELETE("/api/v1/workspaces/{id}/content", at(path)),
  };
}

/** Drops files or folders of the disk as the operating system would, low on the page or in `target`. */
export async function dropFromDisk(page: Page, files: string[], target = page.getByRole("main")) {
  // This waits until it has stopped moving, as a phone's sheet does while it opens.
  await target.hover({ trial: true });
  const box = await target.boundingBox();
  if (!box) throw new Error("The page is not shown.");
  const browser = await page.context().newCDPSession(page);
  const where = { x: box.x + box.width - 40, y: box.y + box.height - 20 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await browser.send("Input.dispatchDragEvent", {
      type,
      ...where,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  }
}
