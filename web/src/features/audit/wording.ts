import { CircleAlert, Info, TriangleAlert } from "lucide-react";
import type { Schemas } from "@/api";

export const SEVERITIES = {
  error: { label: "Error", plural: "Errors", tone: "danger", icon: CircleAlert },
  warning: { label: "Warning", plural: "Warnings", tone: "warn", icon: TriangleAlert },
  info: { label: "Note", plural: "Notes", tone: "accent", icon: Info },
} as const satisfies Record<Schemas["Severity"], unknown>;

export const CATEGORIES: Record<Schemas["FindingCategory"], string> = {
  contradiction: "Contradiction",
  duplicate: "Duplicate",
  stale_reference: "Stale reference",
  missing_tool: "Missing tool",
  missing_skill: "Missing skill",
  missing_model: "Missing model",
};

export const CONFIDENCES: Record<Schemas["Confidence"], string> = {
  high: "High confidence",
  medium: "Medium confidence",
  low: "Low confidence",
};

export const SCOPES: Record<Schemas["AuditScope"], string> = {
  full: "Everything",
  project: "Workspace files",
  home: "Persona, memory, settings",
  skills: "Skills",
};

const STORED: Partial<Record<Schemas["SourceKind"], string>> = {
  persona: "Persona",
  memory: "Memory",
  settings: "Profile settings",
};

/** What is not a file has a made-up path, which would mean nothing to a reader. */
export const storedName = (kind: Schemas["SourceKind"]) => STORED[kind];

export const keysOf = <Key extends string>(record: Record<Key, unknown>) => Object.keys(record) as Key[];
