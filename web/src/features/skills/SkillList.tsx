import { Search } from "lucide-react";
import { useSearchParams } from "wouter";
import type { Schemas } from "@/api";
import { ByOwner, OwnedRow } from "@/features/scopes/ByOwner";
import shared from "@/features/scopes/scopes.module.css";
import { UnsavedChip } from "@/features/scopes/unsaved";
import { useScopes } from "@/features/scopes/useScopes";
import { useSearchText } from "@/features/search/useSearchText";
import { matchesQuery } from "@/lib/matching";
import { Button, Chip, EmptyState, Select, Stack, TextField } from "@/ui";
import { LastChange } from "./LastChange";
import { hrefOf } from "./queries";

export function SkillList({ skills }: { skills: Schemas["Skill"][] }) {
  const [params, setParams] = useSearchParams();
  const scopes = useScopes();
  const owner = scopes.find(({ id }) => id === params.get("owner"))?.id ?? "";
  const filter = (next: { q: string; owner: string }) =>
    setParams(
      Object.entries(next).filter(([, value]) => value),
      { replace: true },
    );
  const search = useSearchText(params.get("q") ?? "", (q) => filter({ q, owner }));
  const shown = skills.filter(
    ({ name, description, category, scope }) =>
      (!owner || scope.id === owner) && matchesQuery(`${name} ${category ?? ""} ${description}`, search.text),
  );
  const teams = new Set(skills.filter(({ scope }) => scope.kind === "team").map(({ name }) => name));
  function clear() {
    search.setText("");
    filter({ q: "", owner: "" });
  }

  return (
    <Stack gap={24}>
      <div className={shared.filters}>
        <TextField
          type="search"
          label="Search skills"
          hideLabel
          placeholder="Search"
          icon={Search}
          {...search.field}
        />
        <Select
          label="Owner"
          hideLabel
          value={owner}
          onChange={({ target }) => filter({ q: search.text.trim(), owner: target.value })}
        >
          <option value="">All owners</option>
          {scopes.map(({ id, label }) => (
            <option key={id} value={id}>
              {label}
            </option>
          ))}
        </Select>
      </div>
      {shown.length === 0 ? (
        <EmptyState title="No skill matches" action={<Button onClick={clear}>Clear filters</Button>} />
      ) : (
        <ByOwner items={shown} heading="h2">
          {(skill) => (
            <OwnedRow
              key={skill.id}
              href={hrefOf(skill.id)}
              name={skill.name}
              chips={
                <>
                  {skill.category && <Chip>{skill.category}</Chip>}
                  {skill.origin && <Chip>{sourceOf(skill.origin)}</Chip>}
                  {skill.scope.kind !== "team" && teams.has(skill.name) && <Chip>Replaces the team's</Chip>}
                  <UnsavedChip id={skill.id} />
                </>
              }
              description={skill.description}
              meta={<LastChange skill={skill} />}
            />
          )}
        </ByOwner>
      )}
    </Stack>
  );
}

function sourceOf({ kind, source, version }: Schemas["SkillOrigin"]): string {
  return { plugin: `Plugin ${source}`, registry: `Registry · ${version}`, upload: "Imported" }[kind];
}
