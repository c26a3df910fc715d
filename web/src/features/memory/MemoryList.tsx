import { Plus } from "lucide-react";
import { useRef, useState } from "react";
import { api, type Schemas } from "@/api";
import shared from "@/features/scopes/scopes.module.css";
import { useEditing } from "@/features/scopes/useEditing";
import type { Scope } from "@/features/scopes/useScopes";
import { Button, Progress, SettingsSection, Stack } from "@/ui";
import { Entry } from "./Entry";
import { EntryForm } from "./EntryForm";
import { CHARS_FOR_AGENT, charsOf, MAX_CHARS } from "./limits";
import styles from "./memory.module.css";
import type { Memory, Place } from "./queries";

type Target = Schemas["MemoryTarget"];

const PEOPLE = { user: "About you", project: "About its members", team: "About everyone" };
const WORDS = {
  user: { noun: "fact", about: "Roles, habits and preferences.", example: "Prefers short answers" },
  memory: { noun: "note", about: "What it has learnt about the work.", example: "Tests run with npm test" },
};

interface MemoryListProps {
  target: Target;
  /** Of both lists, removed ones included. */
  memories: Memory[];
  owner: Scope;
  place: Place;
}

/** One of a memory's two lists. */
export function MemoryList({ target, memories, owner, place }: MemoryListProps) {
  const { noun, about, example } = WORDS[target];
  const title = target === "user" ? PEOPLE[owner.kind] : "The agent's notes";
  // One that is being removed or brought back is in both answers for a moment.
  const latest = new Map(memories.toSorted((a, b) => a.version - b.version).map((it) => [it.id, it]));
  const all = [...latest.values()]
    .filter((it) => it.target === target)
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  const entries = all.filter(({ removed }) => !removed);
  const [isOpened, setIsOpened] = useState(false);
  const opener = useRef<HTMLButtonElement>(null);
  function close() {
    setIsOpened(false);
    opener.current?.focus();
  }
  const adding = useEditing({
    id: `new-memory:${place.scope_id}:${place.profile_id}:${target}`,
    subject: "memories",
    stored: { text: "" },
    send: ({ text = "" }) => api.POST("/api/v1/memories", { body: { ...place, target, text } }),
    onSaved: close,
  });
  const isAdding = owner.canWrite && (isOpened || adding.isUnsaved);
  const add = (
    <Button ref={opener} icon={Plus} onClick={() => setIsOpened(true)}>
      Add a {noun}
    </Button>
  );

  return (
    <SettingsSection title={title} description={about} action={owner.canWrite && add}>
      <Stack gap={8}>
        <ol aria-label={title} className={shared.list}>
          {all.map((memory) => (
            <Entry key={memory.id} memory={memory} canWrite={owner.canWrite} hasLeft={memory.removed} />
          ))}
          {isAdding && (
            <EntryForm
              editing={adding}
              label={`New ${noun}`}
              placeholder={example}
              action="Add"
              isOpened={isOpened}
              onClose={close}
            />
          )}
          {entries.length === 0 && !isAdding && (
            <li className={styles.muted}>
              Nothing yet.{" "}
              {owner.kind !== "team" &&
                `The agent adds ${noun}s as it works, or when it is told to remember.`}
            </li>
          )}
        </ol>
        {entries.length > 0 && (
          <Fullness
            title={title}
            used={charsOf(entries)}
            // The agent never writes to the team's.
            limit={owner.kind === "team" ? MAX_CHARS : CHARS_FOR_AGENT[target]}
          />
        )}
      </Stack>
    </SettingsSection>
  );
}

function Fullness({ title, used, limit }: { title: string; used: number; limit: number }) {
  const figure = (count: number) => count.toLocaleString("en");
  return (
    <div className={styles.fullness}>
      <Progress label={`${title}: how full`} value={Math.min(1, used / limit)} />
      <p className={shared.meta}>
        {figure(used)} of {figure(limit)} characters
        {used >= limit &&
          limit < MAX_CHARS &&
          `. The agent must now make room before it adds more. People can go on to ${figure(MAX_CHARS)}.`}
      </p>
    </div>
  );
}
