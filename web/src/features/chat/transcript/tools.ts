import {
  BookMarked,
  BookOpen,
  Bot,
  Brain,
  CalendarClock,
  Code,
  Eye,
  Globe,
  ListChecks,
  type LucideIcon,
  MessageCircleQuestion,
  Pencil,
  Plug,
  Search,
  SearchCheck,
  Terminal,
  Wrench,
} from "lucide-react";
import { formatCount } from "@/lib/format";
import type { Call } from "./rows";

type Asked = Pick<Call, "name" | "call">;
type Arguments = Record<string, unknown>;
/** The verb when it is done, the verb while it runs, and what it acts on. */
type Words = [done: string, doing: string, subject?: unknown];

export function argumentsOf({ call }: Asked): Arguments {
  try {
    return Object(JSON.parse(call?.arguments ?? ""));
  } catch {
    // Models do send broken JSON, and the step's result says so.
    return {};
  }
}

const texts = (...values: unknown[]) => values.flat().filter((it) => typeof it === "string" && it);

function processWords({ action, session_id: handle }: Arguments): Words {
  if (action === "list") return ["Listed background commands", "Listing background commands"];
  if (action === "kill") return ["Stopped", "Stopping", handle];
  if (action === "wait") return ["Waited for", "Waiting for", handle];
  return action === "write" ? ["Typed into", "Typing into", handle] : ["Checked on", "Checking on", handle];
}

function memoryWords({ action, content, old_text }: Arguments): Words {
  if (action === "remove") return ["Forgot", "Forgetting", old_text];
  return content ? ["Remembered", "Remembering", content] : ["Read its memory", "Reading its memory"];
}

function skillWords({ action, name }: Arguments): Words {
  if (action === "create") return ["Created the skill", "Creating the skill", name];
  if (action === "delete") return ["Deleted the skill", "Deleting the skill", name];
  return ["Edited the skill", "Editing the skill", name];
}

const SCHEDULE_VERBS = new Map<unknown, [done: string, doing: string]>([
  ["create", ["Created", "Creating"]],
  ["update", ["Changed", "Changing"]],
  ["pause", ["Paused", "Pausing"]],
  ["resume", ["Resumed", "Resuming"]],
  ["remove", ["Deleted", "Deleting"]],
  ["run", ["Ran", "Running"]],
]);

/** `job_id` is a name or an id, and an id says nothing to a reader. */
function scheduleWords({ action, job_id, name, schedule }: Arguments): Words {
  const [done, doing] = SCHEDULE_VERBS.get(action) ?? [];
  if (!done) return ["Listed the schedules", "Listing the schedules"];
  const subject = texts(name ?? job_id, schedule)
    .filter((it) => !/^[\da-f-]{36}$/.test(String(it)))
    .join(", ");
  return subject
    ? [`${done} a schedule:`, `${doing} a schedule:`, subject]
    : [`${done} a schedule`, `${doing} a schedule`];
}

function delegationWords({ tasks }: Arguments): Words {
  const whom = formatCount((Array.isArray(tasks) && tasks.length) || 1, "subagent");
  return [`Delegated to ${whom}`, `Delegating to ${whom}`];
}

/** The last item says that the subject is prose, and not a path or code. */
const TOOLS: Record<string, [LucideIcon, (it: Arguments) => Words, "prose"?]> = {
  read_file: [BookOpen, (it) => ["Read", "Reading", it.path]],
  write_file: [Pencil, (it) => ["Wrote", "Writing", it.path]],
  patch: [Pencil, (it) => ["Edited", "Editing", it.path]],
  search_files: [Search, (it) => ["Searched for", "Searching for", it.pattern]],
  terminal: [
    Terminal,
    (it) => (it.background ? ["Started", "Starting", it.command] : ["Ran", "Running", it.command]),
  ],
  process: [Terminal, processWords],
  execute_code: [Code, (it) => ["Ran Python", "Running Python", it.code]],
  memory: [Brain, memoryWords, "prose"],
  session_search: [
    Search,
    (it) =>
      it.query && !it.session_id
        ? ["Searched chats for", "Searching chats for", it.query]
        : ["Looked at earlier chats", "Looking at earlier chats"],
    "prose",
  ],
  todo: [
    ListChecks,
    (it) =>
      it.todos
        ? ["Updated the checklist", "Updating the checklist"]
        : ["Read the checklist", "Reading the checklist"],
  ],
  clarify: [MessageCircleQuestion, (it) => ["Asked", "Asking", it.question], "prose"],
  skills_list: [BookMarked, () => ["Listed its skills", "Listing its skills"]],
  skill_view: [
    BookMarked,
    (it) => ["Read the skill", "Reading the skill", texts(it.name, it.file_path).join("/")],
  ],
  skill_manage: [BookMarked, skillWords],
  cronjob: [CalendarClock, scheduleWords, "prose"],
  northstar_audit: [SearchCheck, () => ["Audited its instructions", "Auditing its instructions"]],
  northstar_status: [SearchCheck, () => ["Read the last audit", "Reading the last audit"]],
  delegate_task: [Bot, delegationWords],
  web_search: [Globe, (it) => ["Searched the web for", "Searching the web for", it.query], "prose"],
  web_extract: [Globe, (it) => ["Read", "Reading", texts(it.urls).join(", ")]],
  vision_analyze: [
    Eye,
    ({ image_url: place }) => [
      "Looked at",
      "Looking at",
      /^data:/.test(texts(place).join()) ? "a picture" : place,
    ],
  ],
};

export function describe(step: Asked) {
  const { name } = step;
  const known = Object.hasOwn(TOOLS, name) ? TOOLS[name] : undefined;
  const isMcp = name.startsWith("mcp_");
  const [icon, wordsOf, style] = known ?? [isMcp ? Plug : Wrench];
  const words = step.call && wordsOf?.(argumentsOf(step));
  const [done, doing, subject = ""] = words ?? [];
  if (done && doing && typeof subject === "string" && (subject || words?.length === 2))
    return { icon, done, doing, subject, isProse: style === "prose" };
  return { icon, done: "Used", doing: "Using", subject: isMcp ? name.slice(4) : name, isProse: false };
}
