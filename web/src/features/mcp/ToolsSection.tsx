import { useMutation } from "@tanstack/react-query";
import { Hand } from "lucide-react";
import { useState } from "react";
import { queryClient, type Schemas } from "@/api";
import settings from "@/features/settings/settings.module.css";
import { Button, Card, Checkbox, Chip, EmptyState, Row, SettingsSection, Stack, TextArea } from "@/ui";
import { FormDialog, FormError, useChange, useFields, VERBATIM } from "@/ui/forms";
import { excludingPattern, isOffered, isPattern, withTool } from "./filter";
import styles from "./mcp.module.css";
import { changeServer, type McpServer, mcpServersQuery } from "./queries";

type Filter = Schemas["ToolFilter"];

const NO_TOOLS = {
  checking: "Asking the server for its tools",
  failed: "Its tools are listed once it answers",
  ready: "This server has no tools",
};

export function ToolsSection({ server, canChange }: { server: McpServer; canChange: boolean }) {
  const [isEditing, setIsEditing] = useState(false);
  const [draft, setDraft] = useState<Filter>();
  const filter = draft ?? server.filter;
  const save = useMutation({
    // Quick ticks are sent in order, each building on the one before.
    scope: { id: `mcp-filter-${server.id}` },
    mutationFn: (next: Filter) => changeServer(server.id, { filter: next }),
    onSettled: () => queryClient.invalidateQueries(mcpServersQuery),
  });

  function toggle(name: string, isOn: boolean) {
    const next = withTool(filter, name, isOn);
    setDraft(next);
    save.mutate(next, { onSettled: () => setDraft(undefined) });
  }

  return (
    <SettingsSection
      title="Tools"
      description={canChange ? "The agent gets those that are ticked." : undefined}
      action={canChange && <Button onClick={() => setIsEditing(true)}>Edit filter</Button>}
    >
      <Stack gap={12}>
        <Patterns label="Included by pattern:" entries={filter.include} />
        <Patterns label="Left out by pattern:" entries={filter.exclude} />
        <FormError error={save.error} />
        {server.tools.length === 0 ? (
          <Card>
            <EmptyState title={NO_TOOLS[server.enabled ? server.status : "failed"]} />
          </Card>
        ) : (
          <ul aria-label="Tools" className={styles.list}>
            {server.tools.map((tool) => (
              <Tool key={tool.name} tool={tool} filter={filter} onToggle={canChange ? toggle : undefined} />
            ))}
          </ul>
        )}
      </Stack>
      {isEditing && <FilterDialog id={server.id} filter={filter} onClose={() => setIsEditing(false)} />}
    </SettingsSection>
  );
}

function Patterns({ label, entries = [] }: { label: string; entries?: string[] }) {
  const patterns = entries.filter(isPattern);
  if (patterns.length === 0) return null;
  return (
    <p className={settings.breakable}>
      <span className={settings.muted}>{label}</span> <code>{patterns.join(", ")}</code>
    </p>
  );
}

interface ToolProps {
  tool: Schemas["McpTool"];
  filter: Filter;
  onToggle?(name: string, isOn: boolean): void;
}

function Tool({ tool: { name, description, destructive }, filter, onToggle }: ToolProps) {
  const isOn = isOffered(filter, name);
  const pattern = excludingPattern(filter, name);
  const needsReason = !isOn && (pattern !== undefined || !onToggle);
  return (
    <li className={onToggle && styles.tool}>
      {onToggle ? (
        <Checkbox
          label={name}
          checked={isOn}
          disabled={Boolean(pattern)}
          onChange={(on) => onToggle(name, on)}
        />
      ) : (
        <code>{name}</code>
      )}
      <Stack gap={8} className={styles.about}>
        {description && (
          <p dir="auto" className={settings.muted}>
            {description}
          </p>
        )}
        {(destructive || needsReason) && (
          <Row>
            {destructive && (
              <Chip tone="warn" icon={Hand}>
                Asks for approval
              </Chip>
            )}
            {needsReason && <Chip>Left out{pattern && ` by ${pattern}`}</Chip>}
          </Row>
        )}
      </Stack>
    </li>
  );
}

function FilterDialog({ id, filter, onClose }: { id: string; filter: Filter; onClose(): void }) {
  const { values, field } = useFields({
    include: filter.include?.join("\n") ?? "",
    exclude: filter.exclude?.join("\n") ?? "",
  });
  const typed = { include: values.include.split("\n"), exclude: values.exclude.split("\n") };
  const save = useChange(["mcp-servers"], () => changeServer(id, { filter: typed }), onClose);
  return (
    <FormDialog
      title="Edit filter"
      description="One tool's name on each line. A * stands for any text, so it also covers tools that come later."
      action="Save"
      mutation={save}
      onClose={onClose}
    >
      <TextArea
        label="Only these"
        hint="Leave it empty for all of them."
        {...VERBATIM}
        {...field("include")}
      />
      <TextArea label="Never these" placeholder="delete_*" {...VERBATIM} {...field("exclude")} />
    </FormDialog>
  );
}
