import { Archive, ChevronDown } from "lucide-react";
import { useLocation } from "wouter";
import { ProjectFilter } from "@/features/projects/ProjectFilter";
import { FilterChip, Menu, MenuItem, Row } from "@/ui";
import styles from "./Chats.module.css";
import { type ChatFilter, chatsHref } from "./filter";
import { useChats } from "./useChats";

const MAX_TAGS = 8;

const KINDS = [
  { kind: undefined, label: "Chats" },
  { kind: "cron", label: "Scheduled runs" },
  { kind: "subagent", label: "Subagents" },
  { kind: "api", label: "API calls" },
  { kind: "all", label: "All kinds" },
] as const;

export function ChatFilters({ filter }: { filter: ChatFilter }) {
  const [, navigate] = useLocation();
  const change = (part: ChatFilter) => navigate(chatsHref({ ...filter, ...part }));
  // Of the list without the tag, so that the chips stay put when one is pressed.
  const { sessions = [] } = useChats({ ...filter, tag: undefined });
  const recent = [...new Set(sessions.flatMap(({ tags }) => tags))].slice(0, MAX_TAGS).sort();
  const tags = filter.tag && !recent.includes(filter.tag) ? [...recent, filter.tag] : recent;

  return (
    <Row role="group" aria-label="Filters" className={styles.filters}>
      <ProjectFilter value={filter.project} onChange={(project) => change({ project })} />
      <Menu
        label="Filter by kind"
        trigger={
          <FilterChip pressed={Boolean(filter.kind)} leading={<ChevronDown />}>
            {filter.kind ? KINDS.find(({ kind }) => kind === filter.kind)?.label : "Kind"}
          </FilterChip>
        }
      >
        {KINDS.map(({ kind, label }) => (
          <MenuItem key={label} checked={kind === filter.kind} onSelect={() => change({ kind })}>
            {label}
          </MenuItem>
        ))}
      </Menu>
      <FilterChip
        pressed={Boolean(filter.archived)}
        leading={<Archive />}
        onClick={() => change({ archived: !filter.archived })}
      >
        Archived
      </FilterChip>
      {tags.map((tag) => (
        <FilterChip
          key={tag}
          pressed={tag === filter.tag}
          onClick={() => change({ tag: tag === filter.tag ? undefined : tag })}
        >
          #{tag}
        </FilterChip>
      ))}
    </Row>
  );
}
