import { useInfiniteQuery } from "@tanstack/react-query";
import { Search, SearchX } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Link, useSearchParams } from "wouter";
import { ProjectFilter } from "@/features/projects/ProjectFilter";
import { useProject } from "@/features/projects/useProject";
import { cx } from "@/lib/cx";
import { formatCount } from "@/lib/format";
import { isComposing } from "@/lib/keyboard";
import { useIsTouch } from "@/lib/media";
import { focusRow, LoadMore, Page } from "@/shell";
import { Button, ColorDot, EmptyState, SkeletonLines, TextField, Time } from "@/ui";
import { type Hit, hitHref, hitTitle, searchQuery } from "./queries";
import styles from "./Search.module.css";
import { Snippet } from "./Snippet";
import { useSearchText } from "./useSearchText";

export default function SearchPage() {
  const [params, setParams] = useSearchParams();
  const query = params.get("q")?.trim() ?? "";
  const project = params.get("project") || undefined;
  const show = (q: string, projectId: string | undefined) =>
    setParams({ ...(q && { q }), ...(projectId && { project: projectId }) }, { replace: true });

  const pages = useInfiniteQuery(searchQuery(query, project));
  const hits = pages.data?.pages.flatMap(({ items }) => items) ?? [];
  const isAnswered = pages.isSuccess && !pages.isPlaceholderData;
  const everywhere = project && <Button onClick={() => show(query, undefined)}>Search all chats</Button>;

  return (
    <Page title="Search">
      <SearchField query={query} onSearch={(q) => show(q, project)} />
      <div className={styles.summary}>
        <ProjectFilter value={project} onChange={(id) => show(query, id)} />
        <p role="status">
          {hits.length > 0 &&
            `${pages.hasNextPage ? "Over " : ""}${formatCount(hits.length, "result")}, newest first`}
        </p>
      </div>
      {!query && (
        <EmptyState icon={Search} title="Search your chats">
          Find titles and anything that people or the agent said, in archived chats too.
        </EmptyState>
      )}
      {pages.isLoading && <SkeletonLines count={6} />}
      {isAnswered && hits.length === 0 && !pages.hasNextPage && (
        <EmptyState icon={SearchX} title="Nothing found" action={everywhere}>
          Every word must be in the same message or title. Try fewer words.
        </EmptyState>
      )}
      <ul aria-label="Results" className={styles.hits}>
        {hits.map((hit) => (
          <HitRow key={hit.message_id ?? hit.session_id} hit={hit} />
        ))}
      </ul>
      <LoadMore pages={pages} />
    </Page>
  );
}

function SearchField({ query, onSearch }: { query: string; onSearch(query: string): void }) {
  const input = useRef<HTMLInputElement>(null);
  const isTouch = useIsTouch();
  const [asked, setAsked] = useState(query);
  const { setText, field, settleNow } = useSearchText(query, (typed) => {
    setAsked(typed);
    onSearch(typed);
  });
  // Only an address that came from elsewhere replaces the text. Our own would break into a composition.
  const [seen, setSeen] = useState(query);
  if (query !== seen) {
    setSeen(query);
    if (query !== asked) {
      setAsked(query);
      setText(query);
    }
  }
  useEffect(() => {
    if (!isTouch) input.current?.focus();
  }, [isTouch]);

  return (
    <search>
      <TextField
        ref={input}
        type="search"
        label="Search chats"
        hideLabel
        placeholder="Search titles and messages"
        enterKeyHint="search"
        icon={Search}
        className={styles.field}
        onKeyDown={(event) => {
          if (isComposing(event.nativeEvent)) return;
          if (event.key === "ArrowDown" && focusRow(1)) event.preventDefault();
          if (event.key !== "Enter") return;
          settleNow();
          // The keyboard would cover the results.
          if (isTouch) event.currentTarget.blur();
        }}
        {...field}
      />
    </search>
  );
}

function HitRow({ hit }: { hit: Hit }) {
  const project = useProject(hit.project_id);
  const isTitle = hit.number === null;
  return (
    <li>
      <Link href={hitHref(hit)} data-row className={styles.hit}>
        <span dir="auto" className={cx("truncate", styles.title)}>
          {isTitle ? <Snippet hit={hit} /> : hitTitle(hit)}
        </span>
        {!isTitle && (
          <span dir="auto" className={styles.snippet}>
            <Snippet hit={hit} />
          </span>
        )}
        <span className={styles.facts}>
          <Time value={hit.at} format="ago" />
          <span>· {isTitle ? "Title" : hit.role === "assistant" ? "Reply" : "Message"}</span>
          {project && (
            <>
              · <ColorDot color={project.color} />
              <span className="truncate">{project.name}</span>
            </>
          )}
        </span>
      </Link>
    </li>
  );
}
