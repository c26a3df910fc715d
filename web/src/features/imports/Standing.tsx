import { CircleCheck, CircleX, Eye, type LucideIcon, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { useProject } from "@/features/projects/useProject";
import { chatsHref } from "@/features/sessions/filter";
import { formatCount, formatNumber } from "@/lib/format";
import { Banner, Button, ButtonLink, Card, Progress, Row, Spinner } from "@/ui";
import { FormError, useChange } from "@/ui/forms";
import { type Import, type Item, start, undo } from "./queries";
import styles from "./Report.module.css";
import { UndoButton } from "./UndoButton";
import { capitalised, describeArrivals, isUnderWay, sumOf } from "./wording";

interface Look {
  /** Without one, it is under way. */
  icon?: LucideIcon;
  tone?: "ok" | "danger";
  title: string;
  text: string;
  actions?: ReactNode;
}

const START_AGAIN = <ButtonLink href="/import">Choose files</ButtonLink>;

/** How far an import has got, and what can be done next. */
export function Standing({ of }: { of: Import }) {
  const [, navigate] = useLocation();
  const project = useProject(of.project_id);
  const accept = useChange(["imports"], () => start(of.id, false));
  const discard = useChange(
    [],
    () => undo(of.id),
    () => navigate("/import", { replace: true }),
  );
  const arrivals = capitalised(describeArrivals(of));
  const place = project ? `“${project.name}”` : "a project";
  const isPreview = of.dry_run && of.status === "succeeded" && of.has_files && arrivals !== "";
  const discardButton = (label: string) => (
    <Button busy={discard.isPending} onClick={() => discard.mutate()}>
      {label}
    </Button>
  );

  function look(): Look {
    const undoButton = !of.dry_run && <UndoButton of={of} />;
    if (of.status === "undoing") return { title: "Undoing", text: "You can leave this page meanwhile." };
    if (isUnderWay(of)) {
      const title = of.dry_run ? "Reading your files" : "Importing";
      return { title, text: describeProgress(of), actions: undoButton || discardButton("Cancel") };
    }
    if (of.status === "undone") {
      const text = of.dry_run ? "Nothing was imported." : "What it added has been removed.";
      return { icon: Undo2, title: of.dry_run ? "Discarded" : "Undone", text, actions: START_AGAIN };
    }
    if (of.status === "failed") {
      const title = of.dry_run ? "It could not be read" : "The import stopped";
      const actions = (
        <>
          {START_AGAIN}
          {undoButton}
        </>
      );
      return { icon: CircleX, tone: "danger", title, text: of.error ?? "", actions };
    }
    if (!arrivals) {
      const text =
        sumOf(of, "unchanged") > 0 ? "All that could come is here already." : "Nothing in it can come.";
      return {
        icon: Eye,
        title: "Nothing new",
        text,
        actions: of.dry_run && discardButton("Choose other files"),
      };
    }
    if (isPreview) {
      const text = `${arrivals} would come${of.project_id ? "" : ", for you alone"}. Nothing has changed yet.`;
      const actions = (
        <>
          <Button variant="primary" busy={accept.isPending} onClick={() => accept.mutate()}>
            {of.project_id ? "Import and share" : "Import"}
          </Button>
          {discardButton("Discard")}
        </>
      );
      return { icon: Eye, title: "Ready to import", text, actions };
    }
    if (of.dry_run) {
      const text = "Uploads are kept for an hour. Choose the files again to import them.";
      return { icon: Eye, title: "This preview has expired", text, actions: START_AGAIN };
    }
    const has = (kind: Item["kind"]) =>
      of.counts.some((it) => it.kind === kind && it.imported + it.updated > 0);
    const paused = has("schedule") ? " Schedules are paused, so that nothing runs in two places." : "";
    const actions = (
      <>
        {has("conversation") && (
          <ButtonLink
            variant="primary"
            href={chatsHref({ project: of.project_id ?? undefined, kind: "all" })}
          >
            See the chats
          </ButtonLink>
        )}
        {undoButton}
      </>
    );
    const text = `${arrivals} came${of.project_id ? ` into ${place}` : ""}.${paused}`;
    return { icon: CircleCheck, tone: "ok", title: "You have moved in", text, actions };
  }

  const { icon: Icon, tone, title, text, actions } = look();
  return (
    <Card className={styles.standing} data-tone={tone}>
      <span className={styles.mark}>{Icon ? <Icon /> : <Spinner />}</span>
      <h2 aria-live="polite">{title}</h2>
      <div className={styles.body}>
        <p>{text}</p>
        {isUnderWay(of) && of.status !== "undoing" && (
          <Progress label="Conversations read" value={of.total > 0 ? of.done / of.total : 0} />
        )}
        {isPreview && of.project_id && (
          <Banner tone="warn">Every member of {place} will be able to read it all.</Banner>
        )}
        <FormError error={accept.error ?? discard.error} />
        {actions && <Row>{actions}</Row>}
      </div>
    </Card>
  );
}

function describeProgress({ status, done, total }: Import): string {
  if (status === "queued") return "Waiting for a worker.";
  const read = total > 0 ? `${formatNumber(done)} of ${formatCount(total, "conversation")}. ` : "";
  return `${read}It goes on if you leave this page.`;
}
