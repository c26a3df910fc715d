import { useState } from "react";
import { useSearchParams } from "wouter";
import { appUrl } from "@/lib/urls";
import { Select, TextField } from "@/ui";

const DAY = /^[2-9]\d{3}-\d\d-\d\d$/;

/** A day that exists, as `2026-03-04`. Years that a date field passes through while it is typed in do not count. */
export const asDay = (text: string) =>
  DAY.test(text) && new Date(text).toJSON()?.startsWith(text) ? text : undefined;

export const asId = (text: string) =>
  /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text) ? text : undefined;

/** Filters that live in the address. An empty one is left out of it. */
export function useFilters<Name extends string>() {
  const [params, setParams] = useSearchParams();
  return {
    get: (name: Name) => params.get(name) ?? "",
    /** What changes with each key should `replace`, so that Back is not a key at a time. */
    set(changes: Partial<Record<Name, string>>, options?: { replace: boolean }) {
      const all = Object.entries({ ...Object.fromEntries(params), ...changes });
      setParams(
        new URLSearchParams(all.filter((entry): entry is [string, string] => Boolean(entry[1]))),
        options,
      );
    },
  };
}

export function exportUrl(path: string, query: Record<string, string | undefined>): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return appUrl(`api/v1/${path}/export?${new URLSearchParams(given)}`);
}

interface FilterProps {
  label: string;
  value: string | undefined;
  onChange(value: string): void;
}

interface ChoiceFilterProps extends FilterProps {
  /** The name of choosing none. */
  all: string;
  choices: readonly { id: string; name: string }[];
}

export function ChoiceFilter({ label, all, choices, value = "", onChange }: ChoiceFilterProps) {
  return (
    <Select label={label} value={value} onChange={({ target }) => onChange(target.value)}>
      <option value="">{all}</option>
      {choices.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
      {/* An address may name what has since been deleted, and it still filters. */}
      {value && !choices.some(({ id }) => id === value) && <option value={value}>Not listed</option>}
    </Select>
  );
}

export function DayFilter({ label, value = "", onChange, error }: FilterProps & { error?: string }) {
  const [typed, setTyped] = useState<string>();
  return (
    <TextField
      label={label}
      type="date"
      max="9999-12-31"
      error={error}
      value={typed ?? value}
      onBlur={() => setTyped(undefined)}
      onChange={({ target }) => {
        setTyped(asDay(target.value) ? undefined : target.value);
        if (!target.value || asDay(target.value)) onChange(target.value);
      }}
    />
  );
}
