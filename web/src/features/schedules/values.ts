import type { Schedule } from "./queries";

export const DEFAULT_KEEP_DAYS = 30;

const BLANK = {
  name: "",
  prompt: "",
  schedule: "",
  timezone: "UTC",
  project_id: null,
  workspace_id: null,
  profile_id: null,
  model_id: null,
  effort: null,
  skills: [],
  repeat: null,
  deliver: null,
  keep_days: DEFAULT_KEEP_DAYS,
};

/** What the form holds. */
export type Values = Omit<Pick<Schedule, keyof typeof BLANK>, "profile_id"> & { profile_id: string | null };

const NAMES = Object.keys(BLANK) as (keyof Values)[];

function only(names: (keyof Values)[], from: Partial<Values>): Partial<Values> {
  return Object.fromEntries(names.filter((name) => name in from).map((name) => [name, from[name]]));
}

export const valuesOf = (given: Partial<Values>): Values => ({ ...BLANK, ...only(NAMES, given) });

/** A schedule that is sent again is read anew, so "in 2 hours" would move. Hence only what differs is sent. */
export function changesTo(saved: Values, typed: Partial<Values>): Partial<Values> {
  const differs = (name: keyof Values) => JSON.stringify(typed[name]) !== JSON.stringify(saved[name]);
  return only(NAMES.filter(differs), typed);
}

/** Storage may hold anything. */
export function typedIn(draft: string): Partial<Values> {
  try {
    return only(NAMES, JSON.parse(draft));
  } catch {
    return {};
  }
}
