import { useQuery } from "@tanstack/react-query";
import { Hash, Play, Trash2 } from "lucide-react";
import { useLocation, useParams, useSearchParams } from "wouter";
import { ApiError, api, queryClient } from "@/api";
import { draftKeyOf } from "@/features/chat/composer/tray";
import { useEdits } from "@/features/scopes/edits";
import { ScopeChip } from "@/features/scopes/ScopeChip";
import shared from "@/features/scopes/scopes.module.css";
import { Orphaned } from "@/features/scopes/unsaved";
import { useScope } from "@/features/scopes/useScopes";
import { useMe } from "@/features/users/useMe";
import { readDraft, writeDraft } from "@/lib/drafts";
import { formatCount } from "@/lib/format";
import { useIsPhone } from "@/lib/media";
import { attempt, FailedPage, LoadingPage, NotFoundPage, Page, showDialog } from "@/shell";
import { Button, Chip, confirm, IconButton, MenuItem, Row, Stack, toast } from "@/ui";
import { RowMenu } from "@/ui/forms";
import { CategoryDialog } from "./dialogs";
import { FileList } from "./FileList";
import { FileView } from "./FileView";
import { LastChange } from "./LastChange";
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
  const canWrite = Boolean(owner?.canWrite);
  const isTeams = skill.scope.kind === "team";
  return (
    <Page
      title={skill.name}
      back="/skills"
      layout="wide"
      actions={
        <>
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
              {owner && !canWrite && ` · Only ${isTeams ? "admins" : "owners and editors"} can change it`}
            </p>
          </Row>
        </Stack>
        <FileList skill={skill} current={path} canWrite={canWrite} />
        {owner && <FileView key={path} skill={skill} path={path} canWrite={canWrite} />}
      </div>
    </Page>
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
  const { id, name, files } = skill;
  const [, navigate] = useLocation();
  const [, updateEdits] = useEdits(id);

  async function remove() {
    const others = files.length > 0 ? ` and ${formatCount(files.length, "other file")}` : "";
    const message = `Its instructions${others} are deleted for good.`;
    if (!(await confirm({ title: `Delete ${name}?`, message, action: "Delete skill", danger: true }))) return;
    await attempt(`${name} was not deleted.`, async () => {
      await api.DELETE("/api/v1/skills/{id}", { params: { path: { id } } });
      updateEdits(() => []);
      navigate("/skills", { replace: true });
      toast(`Deleted ${name}`);
      await queryClient.invalidateQueries({ queryKey: ["skills"] });
    });
  }

  return (
    <RowMenu name={name}>
      <MenuItem
        icon={Hash}
        onSelect={() => showDialog((close) => <CategoryDialog skill={skill} onClose={close} />)}
      >
        Set category
      </MenuItem>
      <MenuItem icon={Trash2} danger onSelect={remove}>
        Delete skill
      </MenuItem>
    </RowMenu>
  );
}
