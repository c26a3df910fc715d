import { Activity, type LucideIcon, Newspaper, NotebookPen, PackageSearch } from "lucide-react";

export const PRESETS: [label: string, schedule: string][] = [
  ["Hourly", "every 1h"],
  ["Daily", "every day at 9am"],
  ["Weekdays", "weekdays at 9am"],
  ["Weekly", "every monday 9am"],
  ["Monthly", "every month on the 1st at 9am"],
  ["Once", "tomorrow 9am"],
];

interface Template {
  icon: LucideIcon;
  summary: string;
  values: { name: string; schedule: string; prompt: string };
}

/** By their names in the address. */
export const TEMPLATES: Record<string, Template> = {
  briefing: {
    icon: Newspaper,
    summary: "The news of your field, each weekday morning.",
    values: {
      name: "Morning briefing",
      schedule: "weekdays at 8am",
      prompt:
        "Search the web for the last day's news about <topic>. Give me the five items that matter most, each in two sentences with a link.",
    },
  },
  summary: {
    icon: NotebookPen,
    summary: "What was done and what is open, on Fridays.",
    values: {
      name: "Weekly summary",
      schedule: "every friday 5pm",
      prompt:
        "Look through this week's chats and the changes in the workspace. Write a short summary: what was done, what is still open, and what needs a decision.",
    },
  },
  watch: {
    icon: Activity,
    summary: "An hourly check that is silent while all is well.",
    values: {
      name: "Watch a page",
      schedule: "every 1h",
      prompt:
        "Fetch <address>. If it loads and shows no error, reply with exactly [SILENT]. Otherwise say what is wrong.",
    },
  },
  dependencies: {
    icon: PackageSearch,
    summary: "Outdated and vulnerable packages, on Mondays.",
    values: {
      name: "Dependency check",
      schedule: "every monday 9am",
      prompt:
        "Check the workspace's dependencies for newer versions and known vulnerabilities. Change nothing. List what should be updated, the most urgent first. If nothing should, reply with exactly [SILENT].",
    },
  },
};
