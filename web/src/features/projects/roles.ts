import type { Schemas } from "@/api";

export type ProjectRole = Schemas["ProjectRole"];

export const ROLE_NAMES: Record<ProjectRole, string> = { owner: "Owner", editor: "Editor", viewer: "Viewer" };
