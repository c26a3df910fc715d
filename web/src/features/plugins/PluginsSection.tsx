import { useQuery } from "@tanstack/react-query";
import { Plus, RefreshCw } from "lucide-react";
import { useSearchParams } from "wouter";
import { BundleDialog } from "@/features/plans/BundleDialog";
import { showPlan } from "@/features/plans/PlanDialog";
import { OwnedRow } from "@/features/scopes/ByOwner";
import shared from "@/features/scopes/scopes.module.css";
import { formatCount } from "@/lib/format";
import { showDialog } from "@/shell";
import { Button, ButtonLink, EmptyState, Row, SettingsSection } from "@/ui";
import { Loaded } from "@/ui/forms";
import { install, rescan } from "./changes";
import { PluginDetails } from "./PluginDetails";
import { PLUGIN_FILES, PluginMenu } from "./PluginMenu";
import styles from "./plugins.module.css";
import { hrefOf, PLUGINS_HREF, type Plugin, pluginsQuery } from "./queries";
import { StatusChips } from "./status";

export default function PluginsSection() {
  const name = useSearchParams()[0].get("plugin");
  return name ? <OnePlugin key={name} name={name} /> : <AllPlugins />;
}

function OnePlugin({ name }: { name: string }) {
  return (
    <Loaded query={useQuery(pluginsQuery)}>
      {(plugins) => {
        const plugin = plugins.find((each) => each.name === name);
        if (plugin) return <PluginDetails plugin={plugin} />;
        const back = <ButtonLink href={PLUGINS_HREF}>All plugins</ButtonLink>;
        return (
          <EmptyState title="There is no such plugin" action={back}>
            It may have been removed.
          </EmptyState>
        );
      }}
    </Loaded>
  );
}

function choosePlugin() {
  showDialog((close) => (
    <BundleDialog title="Install a plugin" {...PLUGIN_FILES} change={install} onClose={close} />
  ));
}

function AllPlugins() {
  return (
    <SettingsSection
      title="The team's plugins"
      description="They give every chat more skills, commands and tools. Install only those that you trust."
      action={
        <Row>
          <Button icon={RefreshCw} onClick={() => showPlan(rescan)}>
            Rescan
          </Button>
          <Button icon={Plus} onClick={choosePlugin}>
            Install plugin
          </Button>
        </Row>
      }
    >
      <Loaded query={useQuery(pluginsQuery)}>
        {(plugins) => (
          <ul aria-label="Plugins" className={shared.list}>
            {plugins.map((plugin) => (
              <OwnedRow
                key={plugin.name}
                href={hrefOf(plugin.name)}
                name={plugin.name}
                chips={<StatusChips plugin={plugin} />}
                description={plugin.description}
                meta={<Facts plugin={plugin} />}
                menu={<PluginMenu plugin={plugin} />}
              />
            ))}
          </ul>
        )}
      </Loaded>
    </SettingsSection>
  );
}

function Facts({ plugin }: { plugin: Plugin }) {
  const parts = [
    ["skill", plugin.skills],
    ["command", plugin.commands],
    ["MCP server", plugin.mcp_servers],
    ["hook", plugin.hooks],
    ["note", plugin.notes],
  ] as const;
  const counts = parts.flatMap(([noun, { length }]) => (length > 0 ? formatCount(length, noun) : []));
  return (
    <>
      {[`Version ${plugin.version}`, ...counts].join(" · ")}
      {plugin.error && <span className={styles.reason}>{plugin.error}</span>}
    </>
  );
}
