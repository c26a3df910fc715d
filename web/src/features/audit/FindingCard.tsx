import { EyeOff, Pencil, RotateCcw } from "lucide-react";
import { useId, useState } from "react";
import type { Schemas } from "@/api";
import { printable } from "@/features/files/paths";
import { cx } from "@/lib/cx";
import { formatNumber } from "@/lib/format";
import { attempt } from "@/shell";
import { Button, ButtonLink, Chip, toast } from "@/ui";
import { FormError, useChange } from "@/ui/forms";
import styles from "./Finding.module.css";
import { type Finding, type Subject, setDismissed } from "./queries";
import { editHref } from "./view";
import { CATEGORIES, CONFIDENCES, SEVERITIES, storedName } from "./wording";

/** A duplicate can be in hundreds of skills. */
const FIRST_PASSAGES = 4;

/** A dismissed card leaves the list, and would take the focus away with it. */
const handOnFocus = (card: HTMLElement) => () => {
  if (!card.contains(document.activeElement)) return;
  const heir = card.nextElementSibling ?? card.previousElementSibling ?? card.closest("section");
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
};

export function FindingCard({ finding, subject }: { finding: Finding; subject: Subject }) {
  const { id, dismissed, locations } = finding;
  const { label, tone, icon } = SEVERITIES[finding.severity];
  const titleId = useId();
  const [isWhole, setIsWhole] = useState(false);
  const send = (isDismissed: boolean) => setDismissed(subject, id, isDismissed);
  const dismissal = useChange(["audit"], send, (_, isDismissed) => {
    // The card has gone by then, so it cannot show a failure.
    const run = () => attempt("The finding was not brought back.", () => send(false));
    if (isDismissed) toast("Dismissed until it changes", { label: "Undo", run });
  });
  return (
    <article
      ref={handOnFocus}
      tabIndex={-1}
      aria-labelledby={titleId}
      className={cx(styles.finding, dismissed && styles.dismissed)}
    >
      <div className={styles.labels}>
        <Chip tone={dismissed ? "neutral" : tone} icon={icon}>
          {label}
        </Chip>
        <b>{CATEGORIES[finding.category]}</b>
        <span>{CONFIDENCES[finding.confidence]}</span>
      </div>
      <h3 id={titleId} className={styles.message}>
        {finding.message}
      </h3>
      <ul aria-label="Passages" className={styles.passages}>
        {(isWhole ? locations : locations.slice(0, FIRST_PASSAGES)).map((location, place) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: two passages can share a line, and their order is fixed
          <Passage key={place} location={location} subject={subject} />
        ))}
      </ul>
      {locations.length > FIRST_PASSAGES && (
        <Button
          size="small"
          className={styles.more}
          aria-expanded={isWhole}
          onClick={() => setIsWhole(!isWhole)}
        >
          {isWhole ? "Show fewer" : `Show all ${formatNumber(locations.length)} passages`}
        </Button>
      )}
      <div className={styles.ending}>
        <p>
          <b>Suggested fix</b> {finding.fix}
        </p>
        {subject.canEdit && (
          <Button
            size="small"
            icon={dismissed ? RotateCcw : EyeOff}
            busy={dismissal.isPending}
            aria-describedby={titleId}
            onClick={() => dismissal.mutate(!dismissed)}
          >
            {dismissed ? "Bring back" : "Dismiss"}
          </Button>
        )}
      </div>
      {dismissed && (
        <p className={styles.note}>Dismissed for everyone here. It returns when its text changes.</p>
      )}
      <FormError error={dismissal.error} />
    </article>
  );
}

function Passage({ location, subject }: { location: Schemas["Location"]; subject: Subject }) {
  const { kind, path, line, text } = location;
  const name = storedName(kind) ?? printable(path);
  // Settings have no lines that a person could see.
  const at = kind === "settings" ? "" : `line ${line}`;
  const verb = subject.canEdit ? "Edit" : "Open";
  return (
    <li>
      <div className={styles.place}>
        <p>
          <b>{name}</b> <span>{at}</span>
        </p>
        <ButtonLink
          variant="ghost"
          size="small"
          icon={subject.canEdit ? Pencil : undefined}
          href={editHref(location, subject)}
          aria-label={`${verb} ${name} ${at}`}
        >
          {verb}
        </ButtonLink>
      </div>
      <blockquote dir="auto">{text}</blockquote>
    </li>
  );
}
