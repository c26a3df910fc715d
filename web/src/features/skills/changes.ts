import { api, type Schemas, unwrap } from "@/api";
import type { Bundle } from "@/features/plans/bundle";
import type { Change } from "@/features/plans/PlanDialog";
import { sendBundle } from "@/features/plans/plan";

type Named = Pick<Schemas["Skill"], "id" | "name">;

const subjects = ["skills", "commands"];

/** The version is the one that was read, even if a later one has come out since. */
export const install = ({ slug, owner, version }: Schemas["RegistryListing"], scope_id: string): Change => ({
  title: `Install ${slug}`,
  action: "Install",
  done: `Installed ${slug}`,
  subjects,
  send: (query) =>
    unwrap(
      api.POST("/api/v1/skills/install", { params: { query }, body: { slug, owner, version, scope_id } }),
    ),
});

export const update = ({ id, name }: Named, version?: string): Change => ({
  title: `Update ${name}`,
  action: "Update",
  done: `Updated ${name}`,
  subjects,
  send: (query) =>
    unwrap(api.POST("/api/v1/skills/{id}/update", { params: { path: { id }, query }, body: { version } })),
});

export const importFrom = (bundle: Bundle, scope_id: string): Omit<Change, "title"> => ({
  action: "Import",
  done: `Imported ${bundle.name}`,
  subjects,
  send: (query) => sendBundle("POST", "skills/import", { ...query, scope_id }, bundle),
});

export const remove = ({ id, name }: Named): Change => ({
  title: `Delete ${name}?`,
  action: "Delete skill",
  done: `Deleted ${name}`,
  subjects,
  send: (query) => unwrap(api.DELETE("/api/v1/skills/{id}", { params: { path: { id }, query } })),
});
