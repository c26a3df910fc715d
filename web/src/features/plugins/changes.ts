import { api, unwrap } from "@/api";
import type { Bundle } from "@/features/plans/bundle";
import type { Change } from "@/features/plans/PlanDialog";
import { type Intent, sendBundle } from "@/features/plans/plan";

const subjects = ["plugins", "skills", "mcp-servers", "commands", "tools", "achievements", "audit"];

const at = (name: string, query: Intent) => ({ params: { path: { name }, query } });

export const install = (bundle: Bundle): Omit<Change, "title"> => ({
  action: "Install",
  done: "Installed the plugin",
  subjects,
  send: (query) => sendBundle("POST", "plugins", query, bundle),
});

export const update = (name: string, bundle: Bundle): Omit<Change, "title"> => ({
  action: "Update",
  done: `Updated ${name}`,
  subjects,
  send: (query) => sendBundle("PUT", `plugins/${encodeURIComponent(name)}`, query, bundle),
});

export const installBundled = (name: string): Change => ({
  title: `Install ${name}`,
  action: "Install",
  done: `Installed ${name}`,
  subjects,
  send: (query) => unwrap(api.POST("/api/v1/plugins", { params: { query: { ...query, bundled: name } } })),
});

export const restoreCatalogue = (name: string): Change => ({
  title: "Go back to the release's catalogue",
  action: "Restore",
  done: "Restored the catalogue",
  subjects,
  send: (query) => unwrap(api.PUT("/api/v1/plugins/{name}", at(name, query))),
});

export const enable = (name: string): Change => ({
  title: `Enable ${name}`,
  action: "Enable",
  done: `Enabled ${name}`,
  subjects,
  send: (query) => unwrap(api.POST("/api/v1/plugins/{name}/enable", at(name, query))),
});

export const disable = (name: string): Change => ({
  title: `Disable ${name}`,
  action: "Disable",
  done: `Disabled ${name}`,
  subjects,
  send: (query) => unwrap(api.POST("/api/v1/plugins/{name}/disable", at(name, query))),
});

export const configure = (name: string, values: Record<string, string | null>): Change => ({
  title: `Change the settings of ${name}`,
  action: "Save",
  done: "Saved",
  subjects,
  send: (query) =>
    unwrap(api.PATCH("/api/v1/plugins/{name}/settings", { ...at(name, query), body: { values } })),
});

export const remove = (name: string): Change => ({
  title: `Remove ${name}?`,
  action: "Remove plugin",
  done: `Removed ${name}`,
  subjects,
  send: (query) => unwrap(api.DELETE("/api/v1/plugins/{name}", at(name, query))),
});

export const rescan: Change = {
  title: "Rescan the plugins",
  action: "Apply",
  done: "Rescanned the plugins",
  subjects,
  send: (query) => unwrap(api.POST("/api/v1/plugins/rescan", { params: { query } })),
};
