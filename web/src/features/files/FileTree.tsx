import { useInfiniteQuery } from "@tanstack/react-query";
import {
  ChevronRight,
  Ellipsis,
  File,
  FileImage,
  FileSymlink,
  Folder,
  FolderSymlink,
  RotateCw,
} from "lucide-react";
import { type CSSProperties, Fragment, type KeyboardEvent, type ReactNode, useState } from "react";
import { messageOf, type Schemas } from "@/api";
import { cx } from "@/lib/cx";
import { formatBytes } from "@/lib/format";
import { indexAfterKey } from "@/lib/keyboard";
import { IconButton, Menu, Spinner, Time } from "@/ui";
import styles from "./FileTree.module.css";
import { ancestorsOf, parentOf, printable } from "./paths";
import { folderQuery } from "./queries";

type Entry = Schemas["FileEntry"];

interface FileTreeProps {
  label: string;
  workspaceId: string;
  /** The folder whose contents are the top level. */
  root: string;
  /** The place that is marked. The folders that lead to it open by themselves. */
  current?: string;
  /** Gives each row its size, its date and a menu of these items. */
  menuItems?(place: string): ReactNode;
  /** Leaves out the places that it refuses. */
  filter?(place: string): boolean;
  onOpen(place: string): void;
}

interface Tree extends FileTreeProps {
  expanded: ReadonlySet<string>;
  setExpanded(place: string, isExpanded: boolean): void;
  focused?: string;
  setFocused(place: string): void;
}

const placeOf = ({ path, kind }: Entry) => (kind === "folder" ? `${path}/` : path);
const indent = (level: number) => ({ "--level": level }) as CSSProperties;

/** A folder's contents. Each folder in it is fetched when it is first opened, a page at a time. */
export function FileTree(props: FileTreeProps) {
  const { label, root, current } = props;
  const [expanded, setAllExpanded] = useState<ReadonlySet<string>>(new Set());
  const [focused, setFocused] = useState<string>();
  const [revealed, setRevealed] = useState<string>();
  if (current !== undefined && current !== revealed) {
    setRevealed(current);
    setAllExpanded(new Set([...expanded, ...ancestorsOf(current), current]));
  }

  function setExpanded(place: string, isExpanded: boolean) {
    const others = [...expanded].filter((other) => other !== place);
    setAllExpanded(new Set(isExpanded ? [...others, place] : others));
  }

  function onKeyDown(event: KeyboardEvent<HTMLElement>) {
    const rows = [...event.currentTarget.querySelectorAll<HTMLElement>("[role=treeitem]")];
    const index = rows.indexOf(event.target as HTMLElement);
    const row = rows[index];
    if (!row || event.altKey || event.ctrlKey || event.metaKey) return;
    const { place = "" } = row.dataset;
    const next = indexAfterKey(event.key, index, rows.length);
    if (next !== undefined) rows[next]?.focus();
    else if (event.key === "Enter" || event.key === " ") row.click();
    else if (event.key === "ArrowRight" && row.ariaExpanded === "false") setExpanded(place, true);
    else if (event.key === "ArrowRight" && row.ariaExpanded === "true") rows[index + 1]?.focus();
    else if (event.key === "ArrowLeft" && row.ariaExpanded === "true") setExpanded(place, false);
    else if (event.key === "ArrowLeft")
      rows.find(({ dataset }) => dataset.place === parentOf(place))?.focus();
    else return;
    event.preventDefault();
  }

  return (
    <div
      role="tree"
      aria-label={label}
      className={cx(styles.tree, props.menuItems && styles.detailed)}
      onKeyDown={onKeyDown}
    >
      <Level tree={{ ...props, expanded, setExpanded, focused, setFocused }} folder={root} level={1} />
    </div>
  );
}

function Level({ tree, folder, level }: { tree: Tree; folder: string; level: number }) {
  const listing = useInfiniteQuery(folderQuery(tree.workspaceId, folder));
  const entries = (listing.data?.pages ?? [])
    .flatMap(({ items }) => items)
    .filter((entry) => tree.filter?.(placeOf(entry)) ?? true);

  let note: { content: ReactNode; onClick?(): void } | undefined;
  if (listing.isPending || listing.isFetchingNextPage) note = { content: <Spinner label="Loading" /> };
  else if (listing.isError) {
    const content = (
      <>
        <RotateCw aria-label="Retry" /> {messageOf(listing.error)}
      </>
    );
    note = { content, onClick: listing.refetch };
  } else if (listing.hasNextPage) note = { content: "Show more", onClick: listing.fetchNextPage };
  else if (entries.length === 0 && !tree.filter) note = { content: "Empty" };
  else if (entries.length === 0 && level === 1) note = { content: "No other folders" };

  return (
    <>
      {entries.map((entry, index) => (
        <Fragment key={entry.path}>
          <EntryRow tree={tree} entry={entry} level={level} isFirst={level === 1 && index === 0} />
          {entry.kind === "folder" && tree.expanded.has(placeOf(entry)) && (
            <Level tree={tree} folder={placeOf(entry)} level={level + 1} />
          )}
        </Fragment>
      ))}
      {note && (
        // biome-ignore lint/a11y/useKeyWithClickEvents: the tree handles the keys
        <div
          role="treeitem"
          aria-level={level}
          tabIndex={level === 1 && entries.length === 0 ? 0 : -1}
          data-place={`${folder}…`}
          style={indent(level)}
          className={cx(styles.row, styles.note, note.onClick && styles.action)}
          onClick={() => note.onClick?.()}
        >
          {note.content}
        </div>
      )}
    </>
  );
}

function iconOf({ kind, is_link, name }: Entry) {
  if (kind === "folder") return is_link ? FolderSymlink : Folder;
  if (is_link) return FileSymlink;
  return /\.(png|jpe?g|gif|webp|avif|svg)$/i.test(name) ? FileImage : File;
}

function EntryRow({
  tree,
  entry,
  level,
  isFirst,
}: {
  tree: Tree;
  entry: Entry;
  level: number;
  isFirst: boolean;
}) {
  const place = placeOf(entry);
  const name = printable(entry.name);
  const isExpanded = entry.kind === "folder" ? tree.expanded.has(place) : undefined;
  const Icon = iconOf(entry);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the tree handles the keys
    <div
      role="treeitem"
      aria-label={name}
      aria-level={level}
      aria-expanded={isExpanded}
      aria-selected={place === tree.current}
      // The first row is the way in, even after the one that had the focus has gone.
      tabIndex={isFirst || place === tree.focused ? 0 : -1}
      data-place={place}
      style={indent(level)}
      className={styles.row}
      onFocus={() => tree.setFocused(place)}
      onClick={({ target }) => {
        if ((target as Element).closest("button")) return;
        const isOnArrow = (target as Element).closest(`.${styles.arrow}`) !== null;
        if (isExpanded !== undefined && (isOnArrow || place === tree.current))
          tree.setExpanded(place, !isExpanded);
        else tree.onOpen(place);
      }}
    >
      <span className={styles.arrow}>{isExpanded !== undefined && <ChevronRight />}</span>
      <Icon className={cx(styles.icon, entry.kind === "folder" && styles.folder)} />
      <bdi title={name} className={cx("truncate", styles.name)}>
        {name}
      </bdi>
      {tree.menuItems && (
        <>
          <span className={styles.size}>{entry.bytes !== null && formatBytes(entry.bytes)}</span>
          <span className={styles.date}>
            {entry.modified_at && <Time value={entry.modified_at} format="ago" />}
          </span>
          <Menu
            label={name}
            placement="bottom-end"
            trigger={
              <IconButton
                icon={Ellipsis}
                label={`Actions for ${name}`}
                size="small"
                tabIndex={place === tree.focused ? 0 : -1}
              />
            }
          >
            {tree.menuItems(place)}
          </Menu>
        </>
      )}
    </div>
  );
}
