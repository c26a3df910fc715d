import { Pencil, PlugZap, Trash2 } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, unwrap } from "@/api";
import { ManagedBy } from "@/features/plugins/notices";
import { ScopeChip } from "@/features/scopes/ScopeChip";
import { Subpage } from "@/features/settings/Subpage";
import settings from "@/features/settings/settings.module.css";
import { formatCount } from "@/lib/format";
import { Banner, Button, Card, confirm, MenuItem, SettingsSection, Stack, Switch, Time } from "@/ui";
import { FormError, RowMenu, useChange } from "@/ui/forms";
import styles from "./mcp.module.css";
import { MCP_HREF, type McpServer } from "./queries";
import { ServerDialog } from "./ServerDialog";
import { StatusChip, targetOf, useEnabling } from "./status";
import { ToolsSection } from "./ToolsSection";

interface ServerDetailsProps {
  server: McpServer;
  canWrite: boolean;
}

export function ServerDetails({ server, canWrite }: ServerDetailsProps) {
  const canChange = canWrite && !server.plugin;
  const [, navigate] = useLocation();
  const [isEditing, setIsEditing] = useState(false);
  const close = () => setIsEditing(false);
  const at = { params: { path: { id: server.id } } };
  const enabling = useEnabling(server);
  const test = useChange(["mcp-servers"], () => unwrap(api.POST("/api/v1/mcp-servers/{id}/test", at)));
  const removal = useChange(
    ["mcp-servers"],
    () => api.DELETE("/api/v1/mcp-servers/{id}", at),
    () => navigate(MCP_HREF, { replace: true }),
  );

  async function remove() {
    const message = "The agent loses its tools, and its stored credentials are deleted.";
    if (await confirm({ title: `Delete ${server.name}?`, message, action: "Delete server", danger: true }))
      removal.mutate();
  }

  const actions = (
    <>
      <Switch label="Enabled" {...enabling.control} />
      <RowMenu name={server.name}>
        <MenuItem icon={Pencil} onSelect={() => setIsEditing(true)}>
          Edit
        </MenuItem>
        <MenuItem icon={Trash2} danger onSelect={remove}>
          Delete
        </MenuItem>
      </RowMenu>
    </>
  );
  const testButton = (
    <Button icon={PlugZap} busy={test.isPending} onClick={() => test.mutate()}>
      Test
    </Button>
  );

  return (
    <Subpage
      parent={{ href: MCP_HREF, label: "All MCP servers" }}
      title={server.name}
      meta={<StatusChip server={server} />}
      actions={canChange && actions}
    >
      <SettingsSection title="Connection" action={canWrite && testButton}>
        <Stack gap={12}>
          {server.plugin && <ManagedBy name={server.plugin} />}
          <FormError error={removal.error ?? enabling.error ?? test.error} />
          {server.status === "failed" && (
            <Banner tone="danger" title="It could not be used" className={styles.failure}>
              {server.error}
            </Banner>
          )}
          {test.data?.status === "ready" &&
            test.data.checked_at === server.checked_at &&
            server.status === "ready" && (
              <Banner tone="ok">It answered with {formatCount(server.tools.length, "tool")}.</Banner>
            )}
          {test.data?.status === "checking" && server.status === "checking" && (
            <Banner tone="warn">It has not answered yet. The outcome will appear here.</Banner>
          )}
          <Card>
            <Facts server={server} />
          </Card>
        </Stack>
      </SettingsSection>
      <ToolsSection server={server} canChange={canChange} />
      {isEditing && <ServerDialog server={server} onSaved={close} onClose={close} />}
    </Subpage>
  );
}

function Facts({ server }: { server: McpServer }) {
  const isHttp = server.transport.type === "http";
  return (
    <dl className={settings.facts}>
      <dt>Owner</dt>
      <dd>
        <ScopeChip scope={server.scope} />
      </dd>
      <dt>{isHttp ? "Address" : "Command"}</dt>
      <dd>
        <code className={styles.clamped}>{targetOf(server)}</code>
      </dd>
      <dt>{isHttp ? "Headers" : "Variables"}</dt>
      <dd>{server.credential_names.join(", ") || "None"}</dd>
      <dt>Timeout</dt>
      <dd>{formatCount(server.timeout_seconds, "second")}</dd>
      <dt>Checked</dt>
      <dd>{server.checked_at ? <Time value={server.checked_at} /> : "Not yet"}</dd>
    </dl>
  );
}
