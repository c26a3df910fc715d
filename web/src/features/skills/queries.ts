import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { allPages, api, apiFetch, queryClient, type Schemas, unwrap } from "@/api";
import { type DecodedText, decodeText } from "@/features/files/text";
import { appUrl } from "@/lib/urls";

export type Skill = Schemas["SkillDetail"];

export const MAIN_FILE = "SKILL.md";

export const hrefOf = (id: string, path = MAIN_FILE) =>
  `/skills/${id}${path === MAIN_FILE ? "" : `?${new URLSearchParams({ file: path })}`}`;

export const contentUrl = (id: string, query: Record<string, string>) =>
  appUrl(`api/v1/skills/${id}/content?${new URLSearchParams(query)}`);

/** Every skill that this person can see. */
export const skillsQuery = queryOptions({
  queryKey: ["skills"],
  queryFn: () => allPages((query) => api.GET("/api/v1/skills", { params: { query } })),
});

export const skillQuery = (id: string) =>
  queryOptions({
    queryKey: ["skills", id],
    queryFn: () => unwrap(api.GET("/api/v1/skills/{id}", { params: { path: { id } } })),
  });

export interface OpenedFile {
  /** The skill's version from before the file was read, so that no save replaces a text that was never shown. */
  version: number;
  /** Without it, the file is not text. */
  content?: DecodedText;
}

/** Any change raises the skill's version, so nothing needs to invalidate this. */
export const fileQuery = ({ id, version }: Skill, path: string) =>
  queryOptions({
    queryKey: ["skill-files", id, path, version],
    placeholderData: keepPreviousData,
    async queryFn(): Promise<OpenedFile> {
      const response = await apiFetch(new Request(contentUrl(id, { path }), { cache: "no-store" }));
      return { version, content: decodeText(new Uint8Array(await response.arrayBuffer())) };
    },
  });

/** Shows what a change answered, without waiting for a fetch. */
export function remember(skill: Skill): Skill {
  queryClient.setQueryData(skillQuery(skill.id).queryKey, skill);
  return skill;
}

export async function writeFile(id: string, version: number, path: string, body: Blob): Promise<Skill> {
  const url = contentUrl(id, { path, version: String(version) });
  return (await apiFetch(new Request(url, { method: "PUT", body }))).json();
}
