import { useQuery } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "@/api";
import { Choices } from "@/features/settings/Choices";
import { skillsQuery } from "@/features/skills/queries";
import { cx } from "@/lib/cx";
import { matchesQuery } from "@/lib/matching";
import { Banner, Card, Checkbox, SettingsSection, Stack, TextField } from "@/ui";
import { Loaded } from "@/ui/forms";
import styles from "./profiles.module.css";
import { toolsetsQuery } from "./queries";
import { TOOLSET_LABELS } from "./wording";

/** Fewer can be taken in at a glance. */
const SEARCHED_FROM = 9;

const SKILL_CHOICES = [
  {
    value: "all",
    label: "All skills",
    effect: "Every skill of a chat's owner and of the team, new ones too.",
  },
  { value: "some", label: "Only the chosen ones", effect: "It is told of no others, and cannot load them." },
] as const;

/** Null means all. */
interface ChosenProps<Name> {
  value: Name[] | null;
  onChange(value: Name[] | null): void;
}

function Option(props: { label: string; about: string; checked: boolean; onChange(isOn: boolean): void }) {
  const { about, ...checkbox } = props;
  return (
    <div className={styles.option}>
      <Checkbox {...checkbox} />
      <p dir="auto">{about}</p>
    </div>
  );
}

export function ToolsetChoices({ value, onChange }: ChosenProps<Schemas["Toolset"]>) {
  return (
    <SettingsSection title="Tools" description="What it can do. A chat can switch these for itself.">
      <Loaded query={useQuery(toolsetsQuery)}>
        {(toolsets) => {
          const all = toolsets.map(({ name }) => name);
          const on = value ?? all;
          const choose = (next: typeof all) => onChange(next.length === all.length ? null : next);
          return (
            <Card className={styles.options}>
              {toolsets.map(({ name, description }) => (
                <Option
                  key={name}
                  label={TOOLSET_LABELS[name]}
                  about={description}
                  checked={on.includes(name)}
                  onChange={(isOn) => choose(all.filter((it) => (it === name ? isOn : on.includes(it))))}
                />
              ))}
            </Card>
          );
        }}
      </Loaded>
    </SettingsSection>
  );
}

export function SkillChoices(props: ChosenProps<string> & { scopeId: string; isOff: boolean }) {
  const { value, onChange, scopeId, isOff } = props;
  // So that a look at "All skills" does not forget the choice.
  const [earlier, setEarlier] = useState<string[]>([]);
  const skills = useQuery(skillsQuery);
  return (
    <SettingsSection title="Skills" description="The saved procedures that it may follow.">
      <Card>
        <Stack>
          {isOff && <Banner>It uses none while Skills is off under Tools.</Banner>}
          <Choices
            label="Skills"
            choices={SKILL_CHOICES}
            value={value ? "some" : "all"}
            onChange={(choice) => {
              if (value) setEarlier(value);
              onChange(choice === "some" ? earlier : null);
            }}
          />
          {value && (
            <Loaded query={skills}>
              {(all) => (
                <SkillList
                  skills={all.filter(({ scope }) => scope.id === scopeId || scope.kind === "team")}
                  chosen={value}
                  onChange={onChange}
                />
              )}
            </Loaded>
          )}
        </Stack>
      </Card>
    </SettingsSection>
  );
}

function SkillList(props: { skills: Schemas["Skill"][]; chosen: string[]; onChange(names: string[]): void }) {
  const { skills, chosen, onChange } = props;
  const [query, setQuery] = useState("");
  // A profile names its skills, so it may name one that has gone. That stays in view until the form is left.
  const [atFirst] = useState(chosen);
  const names = [...new Set([...skills.map(({ name }) => name), ...atFirst, ...chosen])].sort();
  const about = (name: string) => {
    const named = skills.filter((skill) => skill.name === name);
    const skill = named.find(({ scope }) => scope.kind !== "team") ?? named[0];
    return skill?.description ?? "This owner has no skill of this name.";
  };
  const shown = names.filter((name) => matchesQuery(`${name} ${about(name)}`, query));
  return (
    <>
      {names.length >= SEARCHED_FROM && (
        <TextField
          type="search"
          label="Search skills"
          hideLabel
          placeholder="Search skills"
          icon={Search}
          value={query}
          onChange={({ target }) => setQuery(target.value)}
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        />
      )}
      <fieldset aria-label="Chosen skills" className={cx(styles.options, styles.scrolling)}>
        {shown.map((name) => (
          <Option
            key={name}
            label={name}
            about={about(name)}
            checked={chosen.includes(name)}
            onChange={(isOn) =>
              onChange(isOn ? [...chosen, name].sort() : chosen.filter((it) => it !== name))
            }
          />
        ))}
        {shown.length === 0 && (
          <p className={styles.muted}>
            {query ? "No skill matches." : "There are no skills to choose from yet."}
          </p>
        )}
      </fieldset>
    </>
  );
}
