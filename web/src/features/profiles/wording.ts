import type { Schemas } from "@/api";
import type { Choice } from "@/features/settings/Choices";

export type Profile = Schemas["Profile"];

export const PROFILES_HREF = "/settings/profiles";
export const LIST = { href: PROFILES_HREF, label: "All profiles" };
export const hrefOf = ({ id }: { id: string }) => `${PROFILES_HREF}?profile=${id}`;

export const TOOLSET_LABELS: Record<Schemas["Toolset"], string> = {
  file: "Files",
  terminal: "Terminal",
  code: "Python",
  memory: "Memory",
  planning: "Planning",
  skills: "Skills",
  delegation: "Subagents",
  cron: "Schedules",
  web: "Web",
  vision: "Vision",
  mcp: "MCP servers",
  northstar: "Audit",
};

export const POLICIES: Choice<Schemas["ApprovalPolicy"]>[] = [
  {
    value: "risky",
    label: "Ask before risky actions",
    effect:
      "It works on its own, and waits for a person before it destroys or publishes, as with a recursive delete or a push.",
  },
  {
    value: "always",
    label: "Always ask",
    effect:
      "It waits before every command, every edit to a file or a skill, and every MCP call. It reads without asking.",
  },
  {
    value: "never",
    label: "Never ask",
    effect: "It may delete files and push code with nobody looking. Its commands still stay in the sandbox.",
  },
];
