import { useQuery } from "@tanstack/react-query";
import { FileArchive, Hash, Play, RefreshCw, Trash2 } from "lucide-react";
import { useLocation, useParams, useSearchParams } from "wouter";
import { ApiError } from "@/api";
import { draftKeyOf } from "@/features/chat/composer/tray";
import { showPlan } from "@/features/plans/PlanDialog";
import { useEdits } from "@/features/scopes/edits";
import { ScopeChip } from "@/features/scopes/ScopeChip";
import shared from "@/features/scopes/scopes.module.css";
import { Orphaned } from "@/features/scopes/unsaved";
import { useScope } from "@/features/scopes/useScopes";
import { useMe } from "@/features/users/useMe";
import { readDraft, writeDraft } from "@/lib/drafts";
import { useIsPhone } from "@/lib/media";
import { appUrl } from "@/lib/urls";
import { FailedPage, LoadingPage, NotFoundPage, Page, showDialog } from "@/shell";
import { Button, ButtonLink, Chip, IconButton, IconLink, MenuItem, Row, Stack } from "@/ui";
import { RowMenu } from "@/ui/forms";
import { remove, update } from "./changes";
import { CategoryDialog } from "./dialogs";
import { FileList } from "./FileList";
import { FileView } from "./FileView";
import { LastChange } from "./LastChange";
import { Origin } from "./Origin";
import { MAIN_FILE, type Skill, skillQuery } from "./queries";
import styles from "./skills.module.css";

export default function SkillPage() {
  const { id } = useParams<{ id: string }>();
  const skill = useQuery(skillQuery(id));
  if (skill.isPending) return <LoadingPage />;
  if (skill.error instanceof ApiError && skill.error.status === 404) {
    return (
      <NotFoundPage>
        <Orphaned id={id} />
      </NotFoundPage>
    );
  }
  if (!skill.data) return <FailedPage error={skill.error} onRetry={skill.refetch} />;
  return <Opened key={id} skill={skill.data} />;
}

function Opened({ skill }: { skill: Skill }) {
  const path = useSearchParams()[0].get("file") || MAIN_FILE;
  const owner = useScope(skill.scope.id);
  const isManaged = skill.origin?.kind === "plugin";
  const canWrite = Boolean(owner?.canWrite) && !isManaged;
  const isTeams = skill.scope.kind === "team";
  return (
    <Page
      title={skill.name}
      back="/skills"
      layout="wide"
      actions={
        <>
          <ExportLink id={skill.id} />
          {(canWrite || isTeams) && <UseButton skill={skill} />}
          {canWrite && <SkillMenu skill={skill} />}
        </>
      }
    >
      <div className={styles.page}>
        <Stack gap={8} className={styles.about}>
          <p dir="auto">{skill.description}</p>
          <Row>
            <ScopeChip scope={skill.scope} />
            {skill.category && <Chip>{skill.category}</Chip>}
            <p className={shared.meta}>
              <LastChange skill={skill} />
              {owner &&
                !canWrite &&
                !isManaged &&
                ` · Only ${isTeams ? "admins" : "owners and editors"} can change it`}
            </p>
          </Row>
          {skill.origin && <Origin origin={skill.origin} />}
        </Stack>
        <FileList skill={skill} current={path} canWrite={canWrite} />
        {owner && <FileView key={path} skill={skill} path={path} canWrite={canWrite} />}
      </div>
    </Page>
  );
}

function ExportLink({ id }: { id: string }) {
  const link = { href: appUrl(`api/v1/skills/${id}/archive`), download: true, icon: FileArchive };
  if (useIsPhone()) return <IconLink label="Export as zip" {...link} />;
  return (
    <ButtonLink variant="ghost" {...link}>
      Export as zip
    </ButtonLink>
  );
}

/** Begins a message with the skill's command, in a new chat that has the skill. */
function UseButton({ skill }: { skill: Skill }) {
  const [, navigate] = useLocation();
  const key = draftKeyOf(useMe().id);
  function use() {
    const command = `/${skill.name} `;
    if (!readDraft(key).startsWith(command)) writeDraft(key, command + readDraft(key));
    navigate(skill.scope.kind === "project" ? `/?project=${skill.scope.id}` : "/");
  }
  if (useIsPhone()) return <IconButton icon={Play} label="Use in a chat" onClick={use} />;
  return (
    <Button icon={Play} onClick={use}>
      Use in a chat
    </Button>
  );
}

function SkillMenu({ skill }: { skill: Skill }) {
  const { id, name, origin } = skill;
  const [, navigate] = useLocation();
  const [, updateEdits] = useEdits(id);

  function leave() {
    updateEdits(() => []);
    navigate("/skills", { replace: true });
  }

  return (
    <RowMenu name={name}>
      <MenuItem
        icon={Hash}
        onSelect={() => showDialog((close) => <CategoryDialog skill={skill} onClose={close} />)}
      >
        Set category
      </MenuItem>
      {origin?.kind === "registry" && (
        <MenuItem icon={RefreshCw} onSelect={() => showPlan(update(skill))}>
          Update from the registry
        </MenuItem>
      )}
      <MenuItem icon={Trash2} danger onSelect={() => showPlan({ ...remove(skill), onApplied: leave })}>
        Delete skill
      </MenuItem>
    </RowMenu>
  );
}
