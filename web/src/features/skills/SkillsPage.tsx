import { useQuery } from "@tanstack/react-query";
import { BookOpen, Plus, Search } from "lucide-react";
import { useSearchParams } from "wouter";
import type { Schemas } from "@/api";
import { ByOwner, OwnedRow } from "@/features/scopes/ByOwner";
import { UnsavedChip } from "@/features/scopes/unsaved";
import { useScopes } from "@/features/scopes/useScopes";
import { useSearchText } from "@/features/search/useSearchText";
import { matchesQuery } from "@/lib/matching";
import { useIsPhone } from "@/lib/media";
import { FailedPage, LoadingPage, Page } from "@/shell";
import { Button, ButtonLink, Chip, EmptyState, Select, Stack, TextField } from "@/ui";
import { LastChange } from "./LastChange";
import { hrefOf, skillsQuery } from "./queries";
import styles from "./skills.module.css";

export default function SkillsPage() {
  const skills = useQuery(skillsQuery);
  const owner = useSearchParams()[0].get("owner");
  const isPhone = useIsPhone();
  if (skills.isPending) return <LoadingPage />;
  if (!skills.data) return <FailedPage error={skills.error} onRetry={skills.refetch} />;
  const isEmpty = skills.data.length === 0;
  const create = (
    <ButtonLink
      href={owner ? `/skills/new?${new URLSearchParams({ owner })}` : "/skills/new"}
      variant={isPhone && !isEmpty ? "ghost" : "primary"}
      icon={Plus}
    >
      New skill
    </ButtonLink>
  );
  return (
    <Page title="Skills" back="/more" actions={!isEmpty && create}>
      {isEmpty ? (
        <EmptyState icon={BookOpen} title="No skills yet" action={create}>
          A skill is a procedure that the agent follows when it fits. Write one, or ask the agent to save what
          it has just done.
        </EmptyState>
      ) : (
        <Filtered skills={skills.data} />
      )}
    </Page>
  );
}

function Filtered({ skills }: { skills: Schemas["Skill"][] }) {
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
      <div className={styles.filters}>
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
