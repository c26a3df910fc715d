import { useQuery } from "@tanstack/react-query";
import { Plug, Plus } from "lucide-react";
import { useState } from "react";
import { Link, useLocation, useSearchParams } from "wouter";
import { useScopes } from "@/features/scopes/useScopes";
import settings from "@/features/settings/settings.module.css";
import { cx } from "@/lib/cx";
import { Button, ButtonLink, Card, Chip, EmptyState, Row, SettingsSection, Stack, Switch } from "@/ui";
import { FormError, Loaded } from "@/ui/forms";
import styles from "./mcp.module.css";
import { hrefOf, MCP_HREF, type McpServer, mcpServersQuery } from "./queries";
import { ServerDetails } from "./ServerDetails";
import { ServerDialog } from "./ServerDialog";
import { StatusChip, targetOf, useEnabling } from "./status";

export default function McpSettings() {
  const id = useSearchParams()[0].get("server");
  return id ? <OneServer key={id} id={id} /> : <AllServers />;
}

function OneServer({ id }: { id: string }) {
  const scopes = useScopes();
  return (
    <Loaded query={useQuery(mcpServersQuery)}>
      {(servers) => {
        const server = servers.find((each) => each.id === id);
        const scope = scopes.find((each) => each.id === server?.scope.id);
        return server ? (
          <ServerDetails server={server} canWrite={Boolean(scope?.canWrite)} />
        ) : (
          <EmptyState
            title="There is no such server"
            action={<ButtonLink href={MCP_HREF}>All MCP servers</ButtonLink>}
          >
            It may have been deleted, or not shared with you.
          </EmptyState>
        );
      }}
    </Loaded>
  );
}

function AllServers() {
  const [, navigate] = useLocation();
  const [isAdding, setIsAdding] = useState(false);
  return (
    <SettingsSection
      title="Your MCP servers"
      description="They give the agent more tools. A private chat uses yours and the team's; a project's chat uses the project's and the team's."
      action={
        <Button icon={Plus} onClick={() => setIsAdding(true)}>
          Add server
        </Button>
      }
    >
      <Loaded query={useQuery(mcpServersQuery)}>{(servers) => <ByOwner servers={servers} />}</Loaded>
      {isAdding && (
        <ServerDialog onSaved={(saved) => navigate(hrefOf(saved))} onClose={() => setIsAdding(false)} />
      )}
    </SettingsSection>
  );
}

function ByOwner({ servers }: { servers: McpServer[] }) {
  const groups = useScopes()
    .map((scope) => ({ scope, owned: servers.filter((server) => server.scope.id === scope.id) }))
    .filter(({ owned }) => owned.length > 0);
  if (servers.length === 0) {
    return (
      <Card>
        <EmptyState icon={Plug} title="No MCP servers yet">
          Add one to let the agent use your tracker, your wiki or a database.
        </EmptyState>
      </Card>
    );
  }
  return (
    <Stack>
      {groups.map(({ scope, owned }) => (
        <Stack key={scope.id} gap={8}>
          <h3 className="truncate">{scope.label}</h3>
          <ul aria-label={scope.label} className={styles.list}>
            {owned.map((server) => (
              <ServerRow key={server.id} server={server} canChange={scope.canWrite && !server.plugin} />
            ))}
          </ul>
        </Stack>
      ))}
    </Stack>
  );
}

function ServerRow({ server, canChange }: { server: McpServer; canChange: boolean }) {
  const enabling = useEnabling(server);
  return (
    <li className={styles.server}>
      <Stack gap={4}>
        <Row>
          <Link href={hrefOf(server)}>{server.name}</Link>
          <StatusChip server={server} />
          {server.plugin && <Chip>Plugin {server.plugin}</Chip>}
        </Row>
        <code className={cx("truncate", settings.muted)}>{targetOf(server)}</code>
        {server.enabled && server.status === "failed" && (
          <p className={cx(styles.reason, styles.clamped)}>{server.error}</p>
        )}
        <FormError error={enabling.error} />
      </Stack>
      {canChange && <Switch label={`Enable ${server.name}`} hideLabel {...enabling.control} />}
    </li>
  );
}
