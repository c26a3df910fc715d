import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { useProject } from "@/features/projects/useProject";
import { LoadMore } from "@/shell";
import { CopyButton, SettingsSection, Time } from "@/ui";
import { ImportForm } from "./ImportForm";
import styles from "./MoveIn.module.css";
import { hrefOf, type Import, importsQuery } from "./queries";
import { StatusChip } from "./StatusChip";
import { UndoButton } from "./UndoButton";
import { COMMAND, describeArrivals } from "./wording";

/** The two ways in, and the imports so far. It is a page, and a section of the settings. */
export function MoveIn() {
  const past = useInfiniteQuery(importsQuery);
  const imports = past.data?.pages.flatMap(({ items }) => items) ?? [];
  return (
    <div>
      <SettingsSection
        title="Bring your history"
        description="Chats that you can search and continue, with your memory, skills, profiles and schedules. Importing again adds only what is new."
      >
        <ImportForm />
      </SettingsSection>
      <SettingsSection
        title="Or use one command"
        description="Run it where Hermes lives. It takes a history of any size, and leaves Hermes' files as they are."
      >
        <div className={styles.command}>
          <code>{COMMAND}</code>
          <CopyButton text={COMMAND} label="Copy the command" />
        </div>
      </SettingsSection>
      {(imports.length > 0 || past.isError) && (
        <SettingsSection title="Past imports">
          <ul className={styles.past}>
            {imports.map((each) => (
              <PastImport key={each.id} of={each} />
            ))}
          </ul>
          <LoadMore pages={past} />
        </SettingsSection>
      )}
    </div>
  );
}

function PastImport({ of }: { of: Import }) {
  const project = useProject(of.project_id);
  return (
    <li>
      <div>
        <p className={styles.heading}>
          <Link href={hrefOf(of.id)} data-row>
            {of.name}
          </Link>
          <StatusChip of={of} />
        </p>
        <p>{of.error ?? (describeArrivals(of) || "Nothing new")}</p>
        <small>
          <Time value={of.created_at} /> · {of.project_id ? (project?.name ?? "A project") : "Private"}
        </small>
      </div>
      <UndoButton of={of} size="small" />
    </li>
  );
}
