import { expect, it, vi } from "vitest";

document.head.innerHTML = '<base href="/sub/">';
const { api, fieldError, unwrap } = await import(".");

it("calls a route under the sub-path and gives its body", async () => {
  vi.stubGlobal("fetch", async ({ url }: Request) => Response.json({ name: new URL(url).pathname }));
  const project = await unwrap(api.GET("/api/v1/projects/{id}", { params: { path: { id: "7" } } }));
  expect(project.name).toBe("/sub/api/v1/projects/7");
});

it("throws a problem that finds its field", async () => {
  const problem = { code: "invalid_field", detail: "The name is empty.", field: "name" };
  vi.stubGlobal("fetch", async () => Response.json(problem, { status: 422 }));
  const error = await api.POST("/api/v1/projects", { body: { name: "" } }).catch((thrown) => thrown);
  expect([fieldError(error, "name"), fieldError(error, "color")]).toEqual(["The name is empty.", undefined]);
});
