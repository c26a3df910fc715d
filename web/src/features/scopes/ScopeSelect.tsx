import { Select } from "@/ui";
import { useScopes } from "./useScopes";

const AUDIENCES = {
  user: "Only your private chats use it.",
  project: "The project's chats use it, and its members see it.",
  team: "Every chat can use it, and everyone sees it.",
};

/** Chooses among the owners that this person may write to. With only one there is nothing to show. */
export function ScopeSelect({ value, onChange }: { value: string; onChange(id: string): void }) {
  const scopes = useScopes().filter(({ canWrite }) => canWrite);
  if (scopes.length < 2) return null;
  const kind = scopes.find(({ id }) => id === value)?.kind ?? "user";
  return (
    <Select
      label="Owner"
      hint={AUDIENCES[kind]}
      value={value}
      onChange={({ target }) => onChange(target.value)}
    >
      {scopes.map(({ id, label }) => (
        <option key={id} value={id}>
          {label}
        </option>
      ))}
    </Select>
  );
}
