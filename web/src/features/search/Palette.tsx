import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { type LucideIcon, MessageSquare, Search, TextSearch } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useState } from "react";
import { useLocation } from "wouter";
import { messageOf } from "@/api";
import { projectsQuery } from "@/features/projects/queries";
import { titleOf } from "@/features/sessions/titles";
import { useChats } from "@/features/sessions/useChats";
import { cx } from "@/lib/cx";
import { indexAfterKey, isComposing } from "@/lib/keyboard";
import { matchesQuery } from "@/lib/matching";
import { useIsPhone } from "@/lib/media";
import { showDialog } from "@/shell";
import { Banner, ColorDot, Kbd, Modal } from "@/ui";
import { hitHref, hitTitle, searchQuery } from "./queries";
import styles from "./Search.module.css";
import { Snippet } from "./Snippet";
import { useSearchText } from "./useSearchText";

const MAX_IN_GROUP = 6;

/** A page to go to, or something to do. */
export interface Command {
  label: string;
  icon: LucideIcon;
  target: string | (() => void);
}

interface Entry {
  key: string;
  leading: ReactNode;
  label: ReactNode;
  detail?: ReactNode;
  target: Command["target"];
}

export function showPalette(commands: readonly Command[]): void {
  showDialog((close) => <Palette commands={commands} onClose={close} />);
}

/** What the page already knows comes first and at once, so that the server's answer never moves the choice. */
function useGroups(commands: readonly Command[], text: string, settled: string) {
  const { sessions = [] } = useChats({});
  const projects = useQuery(projectsQuery).data ?? [];
  const search = useInfiniteQuery(searchQuery(settled));

  const chats = sessions
    .filter((session) => matchesQuery(titleOf(session), text))
    .slice(0, MAX_IN_GROUP)
    .map((chat) => ({
      key: chat.id,
      leading: <MessageSquare />,
      label: titleOf(chat),
      target: `/t/${chat.id}`,
    }));
  const places = [
    ...commands.map(({ icon: Icon, ...command }) => ({ key: command.label, leading: <Icon />, ...command })),
    ...projects.map(({ id, name, color }) => ({
      key: id,
      leading: <ColorDot color={color} />,
      label: name,
      target: `/projects/${id}`,
    })),
  ].filter(({ label }) => matchesQuery(label, text));
  const hits = (search.data?.pages[0]?.items ?? [])
    .filter((hit) => hit.message_id || !chats.some(({ key }) => key === hit.session_id))
    .slice(0, MAX_IN_GROUP)
    .map((hit) => ({
      key: hit.message_id ?? hit.session_id,
      leading: hit.message_id ? <TextSearch /> : <MessageSquare />,
      label: hitTitle(hit),
      detail: hit.message_id && <Snippet hit={hit} />,
      target: hitHref(hit),
    }));
  const everything = {
    key: "all",
    leading: <Search />,
    label: `All results for “${text}”`,
    target: `/search?${new URLSearchParams({ q: text })}`,
  };
  const isCurrent = text === settled && !search.isPlaceholderData;
  const groups: [string, Entry[]][] = [
    [text ? "Chats" : "Recent chats", chats],
    ["Go to", places],
    ["Search", text ? [...(isCurrent ? hits : []), everything] : []],
  ];
  return { groups: groups.filter(([, entries]) => entries.length > 0), error: search.error };
}

function Palette({ commands, onClose }: { commands: readonly Command[]; onClose(): void }) {
  const id = useId();
  const [, navigate] = useLocation();
  const [settled, setSettled] = useState("");
  const { text, field } = useSearchText("", setSettled);
  const { groups, error } = useGroups(commands, text.trim(), settled);
  const entries = groups.flatMap(([, members]) => members);
  const [chosen, setChosen] = useState<{ key?: string; text: string }>();
  const active = entries.find(({ key }) => chosen?.text === text && key === chosen.key) ?? entries[0];
  const idOf = (entry: Entry) => `${id}-${entries.indexOf(entry)}`;
  const activeId = active && idOf(active);

  useEffect(() => {
    if (activeId) document.getElementById(activeId)?.scrollIntoView({ block: "nearest" });
  }, [activeId]);

  function open({ target }: Entry) {
    onClose();
    if (typeof target === "string") navigate(target);
    else target();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (!active || isComposing(event.nativeEvent)) return;
    if (!["Enter", "ArrowDown", "ArrowUp"].includes(event.key)) return;
    event.preventDefault();
    const next = indexAfterKey(event.key, entries.indexOf(active), entries.length);
    if (next === undefined) open(active);
    else setChosen({ key: entries[next]?.key, text });
  }

  const isPhone = useIsPhone();
  return (
    <Modal
      shape={isPhone ? "sheet" : "centered"}
      aria-label="Search and go"
      className={isPhone ? styles.sheet : styles.palette}
      onClose={onClose}
    >
      <label className={styles.prompt}>
        <Search />
        <input
          role="combobox"
          aria-label="Search or go to"
          aria-expanded
          aria-controls={id}
          aria-activedescendant={activeId}
          aria-autocomplete="list"
          placeholder="Search or go to…"
          data-autofocus
          onKeyDown={onKeyDown}
          {...field}
        />
        <Kbd>Esc</Kbd>
      </label>
      <div id={id} role="listbox" aria-label="Suggestions" tabIndex={-1} className={styles.entries}>
        {groups.map(([name, members]) => (
          // biome-ignore lint/a11y/useSemanticElements: a listbox may hold groups, but not fieldsets
          <div key={name} role="group" aria-label={name}>
            <div aria-hidden className={styles.group}>
              {name}
            </div>
            {members.map((entry) => (
              <button
                key={entry.key}
                id={idOf(entry)}
                type="button"
                role="option"
                tabIndex={-1}
                aria-selected={entry === active}
                className={styles.entry}
                onPointerMove={() => entry !== active && setChosen({ key: entry.key, text })}
                onClick={() => open(entry)}
              >
                <span className={styles.leading}>{entry.leading}</span>
                <span className="truncate">{entry.label}</span>
                {entry.detail && <span className={cx(styles.snippet, styles.detail)}>{entry.detail}</span>}
              </button>
            ))}
          </div>
        ))}
      </div>
      {error && (
        <Banner bar tone="danger">
          {messageOf(error)}
        </Banner>
      )}
    </Modal>
  );
}
