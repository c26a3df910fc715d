import type { Schemas } from "@/api";
import { Author } from "@/features/scopes/Author";
import { Time } from "@/ui";

export function LastChange({ skill }: { skill: Schemas["Skill"] }) {
  const first = skill.origin ? "Installed" : "Written";
  return (
    <>
      {skill.version === 1 ? first : "Changed"} by <Author of={skill} /> ·{" "}
      <Time value={skill.updated_at} format="ago" />
    </>
  );
}
