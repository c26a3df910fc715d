import { Globe, SquareTerminal } from "lucide-react";
import { type ClipboardEvent, useState } from "react";
import { api, fieldError, type Schemas, unwrap } from "@/api";
import { ScopeSelect } from "@/features/scopes/ScopeSelect";
import { useMe } from "@/features/users/useMe";
import { newId } from "@/lib/ids";
import { Banner, Row, Segmented, Stack, TextArea, TextField } from "@/ui";
import { FormDialog, useChange, useFields, VERBATIM } from "@/ui/forms";
import { CredentialRows } from "./CredentialRows";
import { type CredentialRow, enteredIn, recipientOf, removedFrom } from "./credentials";
import styles from "./mcp.module.css";
import { changeServer, type McpServer } from "./queries";
import { readSnippet, type Snippet } from "./snippet";

const TYPES = [
  { value: "http", label: "Address", icon: Globe },
  { value: "stdio", label: "Command", icon: SquareTerminal },
] as const;

interface ServerDialogProps {
  /** Without it, one is added. */
  server?: McpServer;
  onSaved(saved: McpServer): void;
  onClose(): void;
}

export function ServerDialog({ server, onSaved, onClose }: ServerDialogProps) {
  const old = server?.transport;
  const [scopeId, setScopeId] = useState(useMe().id);
  const [type, setType] = useState<Snippet["type"]>(old?.type ?? "http");
  const [pasted, setPasted] = useState<Snippet[]>([]);
  const [stored] = useState(server?.credential_names ?? []);
  const [rows, setRows] = useState<CredentialRow[]>(
    stored.map((name) => ({ key: name, name, value: "", isStored: true })),
  );
  const { values, field, change } = useFields({
    name: server?.name ?? "",
    url: old?.type === "http" ? old.url : "",
    command: old?.type === "stdio" ? old.command : "",
    timeout: String(server?.timeout_seconds ?? 300),
  });
  const transport: Schemas["McpTransport"] =
    type === "http" ? { type, url: values.url.trim() } : { type, command: values.command.trim() };

  function send() {
    const body = { name: values.name, transport, timeout_seconds: Number(values.timeout) };
    const credentials = enteredIn(rows);
    return server
      ? changeServer(server.id, { ...body, credentials: { ...removedFrom(rows, stored), ...credentials } })
      : api.POST("/api/v1/mcp-servers", { body: { ...body, credentials, scope_id: scopeId } });
  }
  const save = useChange(["mcp-servers"], () => unwrap(send()), onSaved);

  function fillFrom(event: ClipboardEvent) {
    const found = readSnippet(event.clipboardData.getData("text"));
    const [first] = found;
    // A credential's value may itself be JSON.
    if (!first || (event.target instanceof HTMLInputElement && event.target.type === "password")) return;
    event.preventDefault();
    setPasted(found);
    setType(first.type);
    change({ name: first.name || values.name, [first.type === "http" ? "url" : "command"]: first.target });
    setRows(first.credentials.map(([name, value]) => ({ key: newId(), name, value, isStored: false })));
  }

  return (
    <FormDialog
      title={server ? `Edit ${server.name}` : "Add an MCP server"}
      description={
        !server && "Fill this in, or paste the “mcpServers” snippet from its instructions into a field."
      }
      action={server ? "Save" : "Add server"}
      mutation={save}
      fields={["name", type === "http" ? "url" : "command", "timeout_seconds"]}
      onClose={onClose}
    >
      <Stack onPaste={server ? undefined : fillFrom}>
        {pasted.length > 0 && (
          <Banner>
            {pasted.length > 1
              ? `Filled in from the first of the snippet's ${pasted.length} servers.`
              : "Filled in from the snippet."}
            {rows.length > 0 && " If its keys were only examples, enter your own."}
          </Banner>
        )}
        <TextField
          label="Name"
          placeholder="github"
          hint="A short one, since its tools are named after it."
          required
          error={fieldError(save.error, "name")}
          {...VERBATIM}
          {...field("name")}
        />
        {!server && <ScopeSelect value={scopeId} onChange={setScopeId} />}
        <Row>
          <Segmented
            label="How it is reached"
            options={TYPES}
            value={type}
            onChange={(chosen) => setType(chosen)}
          />
        </Row>
        {type === "http" ? (
          <TextField
            label="Address"
            inputMode="url"
            placeholder="https://example.com/mcp"
            hint="It must speak streamable HTTP."
            required
            error={fieldError(save.error, "url")}
            {...VERBATIM}
            {...field("url")}
          />
        ) : (
          <TextArea
            label="Command"
            className={styles.command}
            placeholder="npx -y some-mcp-server"
            hint="A shell line, run in a sandbox that sees no workspace. It is not kept secret, so put keys in variables."
            required
            error={fieldError(save.error, "command")}
            {...VERBATIM}
            {...field("command")}
          />
        )}
        <CredentialRows
          type={type}
          rows={rows}
          hasMoved={old !== undefined && recipientOf(old) !== recipientOf(transport)}
          onChange={setRows}
        />
        <TextField
          label="Seconds that one call may take"
          type="number"
          min={1}
          max={3600}
          required
          error={fieldError(save.error, "timeout_seconds")}
          {...field("timeout")}
        />
      </Stack>
    </FormDialog>
  );
}
