import { ApiError, api, type Schemas, unwrap } from "@/api";
import type { Project } from "@/features/projects/useProject";
import { formatCount } from "@/lib/format";
import { attempt } from "@/shell";
import { confirm, toast } from "@/ui";
import type { Navigate } from "./actions";
import { refreshLists } from "./changes";

const MAX_BYTES = 100_000_000;

interface Destination {
  /** Without it the chats are private. */
  project?: Project;
  navigate: Navigate;
}

const refusal = (reason: string) => new ApiError(422, "invalid_file", reason);

async function readExport(file: File): Promise<Schemas["SessionImport"]> {
  if (file.size > MAX_BYTES) throw refusal("It is larger than 100 MB.");
  const content = await file
    .text()
    .then(JSON.parse)
    .catch(() => null);
  if (Array.isArray(content?.messages)) return content;
  throw refusal(
    "It is not a chat from Stoa. Choose a file made with “Export as JSON”, or use “Move in from Hermes” under Import.",
  );
}

async function importChat(file: File, project?: Project) {
  const request = { params: { query: { project_id: project?.id } }, body: await readExport(file) };
  return unwrap(api.POST("/api/v1/sessions/import", request));
}

/** Makes a chat of each file that is an export, and names those that are not. A single chat is then opened. */
export async function importChats(files: File[], { project, navigate }: Destination): Promise<void> {
  if (project) {
    const title = `Import into “${project.name}”?`;
    const message =
      "Everyone in the project will see what you import, with all its messages and attachments.";
    if (!(await confirm({ title, message, action: "Import and share" }))) return;
  }
  const made: string[] = [];
  const failures: { name: string; error: unknown }[] = [];
  for (const file of files) {
    await importChat(file, project).then(
      ({ id }) => made.push(id),
      (error) => failures.push({ name: `“${file.name}”`, error }),
    );
  }
  if (made.length > 0) {
    void refreshLists();
    toast(`Imported ${formatCount(made.length, "chat")}`);
    if (files.length === 1) navigate(`/t/${made[0]}`);
  }
  const names = new Intl.ListFormat("en").format(failures.map(({ name }) => name));
  await attempt(`${names} could not be imported.`, async () => {
    if (failures[0]) throw failures[0].error;
  });
}

export function chooseChatFiles(destination: Destination): void {
  const input = Object.assign(document.createElement("input"), {
    type: "file",
    accept: ".json,application/json",
    multiple: true,
  });
  input.addEventListener("change", () => importChats([...(input.files ?? [])], destination));
  input.click();
}
