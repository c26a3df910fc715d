import { useQuery } from "@tanstack/react-query";
import { BookOpen, Plus, Upload } from "lucide-react";
import { useSearchParams } from "wouter";
import { WithRegistry } from "@/features/registry/Address";
import { Browse } from "@/features/registry/Browse";
import { Updates } from "@/features/registry/Updates";
import { useIsPhone } from "@/lib/media";
import { FailedPage, LoadingPage, Page, showDialog } from "@/shell";
import { Button, ButtonLink, EmptyState, IconButton, Tabs } from "@/ui";
import { ImportDialog } from "./ImportDialog";
import { skillsQuery } from "./queries";
import { SkillList } from "./SkillList";
import styles from "./skills.module.css";

const TABS = [
  { value: "yours", label: "Your skills" },
  { value: "registry", label: "Registry" },
  { value: "updates", label: "Updates" },
] as const;

export default function SkillsPage() {
  const skills = useQuery(skillsQuery);
  const [params, setParams] = useSearchParams();
  const isPhone = useIsPhone();
  if (skills.isPending) return <LoadingPage />;
  if (!skills.data) return <FailedPage error={skills.error} onRetry={skills.refetch} />;
  const owner = params.get("owner");
  const tab = TABS.find(({ value }) => value === params.get("tab"))?.value ?? "yours";
  const isEmpty = tab === "yours" && skills.data.length === 0;
  const create = (
    <ButtonLink
      href={owner ? `/skills/new?${new URLSearchParams({ owner })}` : "/skills/new"}
      variant={isPhone && !isEmpty ? "ghost" : "primary"}
      icon={Plus}
    >
      New skill
    </ButtonLink>
  );
  const importing = {
    icon: Upload,
    onClick: () => showDialog((close) => <ImportDialog owner={owner} onClose={close} />),
  };
  const actions = (
    <>
      {isPhone ? <IconButton label="Import" {...importing} /> : <Button {...importing}>Import</Button>}
      {!isEmpty && create}
    </>
  );
  return (
    <Page title="Skills" back="/more" actions={actions}>
      <Tabs
        label="Skills"
        tabs={TABS}
        value={tab}
        className={styles.tabs}
        onChange={(next) => next !== tab && setParams(next === "yours" ? {} : { tab: next })}
      >
        {isEmpty && (
          <EmptyState icon={BookOpen} title="No skills yet" action={create}>
            A skill is a procedure that the agent follows when it fits. Write one, or ask the agent to save
            what it has just done.
          </EmptyState>
        )}
        {tab === "yours" && !isEmpty && <SkillList skills={skills.data} />}
        {tab !== "yours" && (
          <WithRegistry>
            {(address) =>
              tab === "registry" ? (
                <Browse address={address} />
              ) : (
                <Updates address={address} skills={skills.data} />
              )
            }
          </WithRegistry>
        )}
      </Tabs>
    </Page>
  );
}
