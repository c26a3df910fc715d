import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { useScopes } from "@/features/scopes/useScopes";
import { useMe } from "@/features/users/useMe";
import { Select, SettingsRow } from "@/ui";
import { profilesQuery } from "./queries";
import { hrefOf } from "./wording";

interface DefaultProfileRowProps {
  /** Null is the built-in one. */
  value: string | null;
  onChange(id: string | null): void;
}

export function DefaultProfileRow({ value, onChange }: DefaultProfileRowProps) {
  const profiles = useQuery(profilesQuery).data ?? [];
  const builtIn = profiles.find(({ is_default }) => is_default);
  const groups = useScopes()
    .map((owner) => ({ owner, owned: profiles.filter(({ scope }) => scope.id === owner.id) }))
    .filter(({ owned }) => owned.length > 0);
  const isAdmin = useMe().role === "admin";
  return (
    <SettingsRow
      label="Profile"
      description={
        <>
          Its model and effort, if it has any, come first.{" "}
          {isAdmin && builtIn && (
            <>
              The team's default is <Link href={hrefOf(builtIn)}>{builtIn.name}</Link>, which you can edit.
            </>
          )}
        </>
      }
    >
      <Select
        label="Profile"
        hideLabel
        value={(profiles.find(({ id }) => id === value) ?? builtIn)?.id ?? ""}
        onChange={({ target }) => onChange(target.value === builtIn?.id ? null : target.value)}
      >
        {groups.map(({ owner, owned }) => (
          <optgroup key={owner.id} label={owner.label}>
            {owned.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </optgroup>
        ))}
      </Select>
    </SettingsRow>
  );
}
