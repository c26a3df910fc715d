import { useQuery } from "@tanstack/react-query";
import { ChevronDown } from "lucide-react";
import { ColorDot, FilterChip, Picker } from "@/ui";
import { projectsQuery } from "./queries";

interface ProjectFilterProps {
  /** What choosing none is called. */
  all?: string;
  value: string | undefined;
  onChange(id: string | undefined): void;
}

/** A chip that narrows a list to one project. */
export function ProjectFilter({ all = "All chats", value, onChange }: ProjectFilterProps) {
  const projects = useQuery(projectsQuery).data ?? [];
  const chosen = projects.find(({ id }) => id === value);
  if (projects.length === 0 && !value) return null;
  return (
    <Picker
      label="Filter by project"
      searchLabel="Search projects"
      trigger={
        <FilterChip
          pressed={Boolean(value)}
          leading={chosen ? <ColorDot color={chosen.color} /> : <ChevronDown />}
        >
          {chosen?.name ?? "Project"}
        </FilterChip>
      }
      options={[
        { value: "", label: all },
        ...projects.map(({ id, name, color }) => ({
          value: id,
          label: name,
          leading: <ColorDot color={color} />,
        })),
      ]}
      value={value ?? ""}
      onChange={(id) => onChange(id || undefined)}
    />
  );
}
