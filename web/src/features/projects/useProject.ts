import { useQuery } from "@tanstack/react-query";
import type { Schemas } from "@/api";
import { projectsQuery } from "./queries";

export type Project = Schemas["Project"];

export function useProject(id: string | null | undefined): Project | undefined {
  return useQuery({ ...projectsQuery, enabled: Boolean(id) }).data?.find((project) => project.id === id);
}

export const canWriteIn = (project: Project | undefined) =>
  project !== undefined && project.role !== "viewer";
