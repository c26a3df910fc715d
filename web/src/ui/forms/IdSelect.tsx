import { Select } from "@/ui";

interface IdSelectProps {
  label: string;
  /** What choosing nothing means. Without it, that is not offered. */
  unset?: string;
  choices: { id: string; name: string }[];
  value: string | null | undefined;
  onChange(id: string | null): void;
}

/** Chooses one of some named things. */
export function IdSelect({ label, unset, choices, value, onChange }: IdSelectProps) {
  return (
    <Select label={label} value={value ?? ""} onChange={({ target }) => onChange(target.value || null)}>
      {unset && <option value="">{unset}</option>}
      {choices.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </Select>
  );
}
