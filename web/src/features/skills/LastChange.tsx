import type { Schemas } from "@/api";
import { Author } from "@/features/scopes/Author";
import { Time } from "@/ui";

export function LastChange({ skill }: { skill: Schemas["Skill"] }) {
  return (
    <>
      {skill.version === 1 ? "Written" : "Changed"} by <Author of={skill} /> ·{" "}
      <Time value={skill.updated_at} format="ago" />
    </>
  );
}
