import { Subpage } from "@/features/settings/Subpage";
import settings from "@/features/settings/settings.module.css";
import { Banner, Card, SettingsSection, Stack, Time } from "@/ui";
import { PluginMenu } from "./PluginMenu";
import styles from "./plugins.module.css";
import { PLUGINS_HREF, type Plugin } from "./queries";
import { SettingsForm } from "./SettingsForm";
import { StatusChips } from "./status";

const HOOKS = {
  pre_llm_call: "Reads each request, and may add context to it",
  dry_run_preview: "Adds warnings to its own plans",
};

export function PluginDetails({ plugin }: { plugin: Plugin }) {
  return (
    <Subpage
      parent={{ href: PLUGINS_HREF, label: "All plugins" }}
      title={plugin.name}
      meta={<StatusChips plugin={plugin} />}
      actions={<PluginMenu plugin={plugin} />}
    >
      <SettingsSection title="About">
        <Stack gap={12} className={styles.about}>
          {plugin.description && <p dir="auto">{plugin.description}</p>}
          {plugin.error && (
            <Banner tone="danger" title="Something in it is broken">
              {plugin.error}
            </Banner>
          )}
          {plugin.status === "needs_settings" && (
            <Banner tone="warn">It does nothing until its required settings have values.</Banner>
          )}
          {plugin.notes.map((note) => (
            <Banner key={note}>{note}</Banner>
          ))}
          <Card>
            <Facts plugin={plugin} />
          </Card>
        </Stack>
      </SettingsSection>
      {plugin.settings.length > 0 && <SettingsForm plugin={plugin} />}
    </Subpage>
  );
}

function Facts({ plugin }: { plugin: Plugin }) {
  const rows = [
    ["Version", plugin.version],
    ["Author", plugin.author],
    ["Skills", plugin.skills.join(", ")],
    ["Commands", plugin.commands.map((name) => `/${name}`).join(", ")],
    ["MCP servers", plugin.mcp_servers.join(", ")],
    ["Hooks", plugin.hooks.map((hook) => `${HOOKS[hook]}.`).join(" ")],
    ["Changed", plugin.updated_at && <Time key="time" value={plugin.updated_at} />],
  ] as const;
  return (
    <dl className={settings.facts}>
      {rows.flatMap(([term, value]) =>
        value ? [<dt key={term}>{term}</dt>, <dd key={`${term} is`}>{value}</dd>] : [],
      )}
    </dl>
  );
}
