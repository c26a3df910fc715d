import { useState } from "react";
import { api, fieldError, type Schemas } from "@/api";
import { type Choice, Choices } from "@/features/settings/Choices";
import styles from "@/features/settings/settings.module.css";
import { Button, Card, Row, SettingsSection, Stack, TextArea, toast } from "@/ui";
import { Form, FormError, useChange, VERBATIM } from "@/ui/forms";
import { type Access, accessOf, describeAccess } from "./access";

type Workspace = Schemas["Workspace"];

const CHOICES: Choice<Access>[] = [
  { value: "open", label: "Open", effect: "Any public host." },
  { value: "listed", label: "Only these hosts", effect: "Those that you list, with their subdomains." },
  { value: "closed", label: "Closed", effect: "No host at all, so git clone, pip and npm do not work." },
];

export function NetworkSection({ workspace, canChange }: { workspace: Workspace; canChange: boolean }) {
  return (
    <SettingsSection
      title="Network"
      description="What the agent's commands and web tools can reach from here."
    >
      <Stack gap={8}>
        <Card>{canChange ? <NetworkForm workspace={workspace} /> : <Summary workspace={workspace} />}</Card>
        <p className={styles.note}>
          Private addresses are always refused, unless an admin allows them in STOA_ALLOW_PRIVATE. MCP servers
          are not covered by this setting.
        </p>
      </Stack>
    </SettingsSection>
  );
}

function Summary({ workspace: { allowed_hosts } }: { workspace: Workspace }) {
  return (
    <Stack gap={4}>
      <strong>{describeAccess(allowed_hosts)}</strong>
      {Boolean(allowed_hosts?.length) && <p className={styles.breakable}>{allowed_hosts?.join(", ")}</p>}
      <p className={styles.muted}>Only the project's owners can change this.</p>
    </Stack>
  );
}

function NetworkForm({ workspace }: { workspace: Workspace }) {
  const [draft, setDraft] = useState<{ access: Access; hosts: string }>();
  const shown = draft ?? {
    access: accessOf(workspace.allowed_hosts),
    hosts: workspace.allowed_hosts?.join("\n") ?? "",
  };
  const allowed_hosts = { open: null, listed: shown.hosts.split(/[\s,]+/), closed: [] }[shown.access];
  const save = useChange(
    ["workspaces"],
    () =>
      api.PUT("/api/v1/workspaces/{id}/network", { params: { path: workspace }, body: { allowed_hosts } }),
    () => {
      setDraft(undefined);
      toast("Network saved");
    },
  );
  const isListed = shown.access === "listed";

  return (
    <Form onSubmit={save.mutate}>
      <Choices
        label="Network"
        choices={CHOICES}
        value={shown.access}
        onChange={(access) => setDraft({ ...shown, access })}
      />
      {isListed && (
        <TextArea
          label="Hosts"
          hint="One on each line. For pip, list pypi.org and files.pythonhosted.org."
          rows={4}
          required
          error={fieldError(save.error, "allowed_hosts")}
          value={shown.hosts}
          onChange={({ target }) => setDraft({ ...shown, hosts: target.value })}
          {...VERBATIM}
        />
      )}
      <FormError error={save.error} fields={isListed ? ["allowed_hosts"] : []} />
      <Row>
        <Button type="submit" variant={draft ? "primary" : "secondary"} busy={save.isPending}>
          Save network
        </Button>
      </Row>
    </Form>
  );
}
