import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, fieldError, type Schemas } from "@/api";
import { type Choice, Choices } from "@/features/settings/Choices";
import { Button, Card, Row, SettingsSection, TextField, toast } from "@/ui";
import { Form, FormError, Loaded, useChange, VERBATIM } from "@/ui/forms";
import { webSearchQuery } from "./queries";

type Engine = Schemas["SearchEngine"] | "off";

const ENGINES: Choice<Engine>[] = [
  { value: "off", label: "Off", effect: "The agent can still read a page whose address it has." },
  { value: "searxng", label: "SearXNG", effect: "An instance of your own, with its JSON format turned on." },
  { value: "brave", label: "Brave", effect: "The Brave Search API. It needs a key." },
  { value: "tavily", label: "Tavily", effect: "A search API made for agents. It needs a key." },
];

export default function WebSearchSettings() {
  return (
    <SettingsSection title="Search engine" description="What the agent searches the web with, for everyone.">
      <Loaded query={useQuery(webSearchQuery)}>
        {(saved) => (
          <Card>
            <EngineForm saved={saved} />
          </Card>
        )}
      </Loaded>
    </SettingsSection>
  );
}

function EngineForm({ saved }: { saved: Schemas["WebSearchSettings"] }) {
  const stored = { engine: saved.engine ?? ("off" as Engine), url: saved.url ?? "", key: "" };
  const [draft, setDraft] = useState<typeof stored>();
  const shown = draft ?? stored;
  const { engine, url, key } = shown;
  const body = { engine: engine === "off" ? null : engine, url: url.trim() || null, key: key.trim() || null };
  const save = useChange(
    ["settings", "tools"],
    () => api.PUT("/api/v1/team/web-search", { body }),
    () => {
      setDraft(undefined);
      toast("Web search saved");
    },
  );
  const needsKey = engine === "brave" || engine === "tavily";
  const keepsKey = saved.has_key && engine === stored.engine && url.trim() === stored.url;

  function choose(chosen: Engine) {
    save.reset();
    // One engine's key must never be sent to another.
    setDraft(chosen === stored.engine ? undefined : { engine: chosen, url: "", key: "" });
  }

  return (
    <Form onSubmit={save.mutate}>
      <Choices label="Search engine" choices={ENGINES} value={engine} onChange={choose} />
      {needsKey && (
        <TextField
          label="API key"
          type="password"
          hint={
            keepsKey
              ? "Leave it empty to keep the stored key."
              : "It is stored encrypted, and not shown again."
          }
          required={!keepsKey}
          error={fieldError(save.error, "key")}
          value={key}
          onChange={({ target }) => setDraft({ ...shown, key: target.value })}
          {...VERBATIM}
          autoComplete="new-password"
        />
      )}
      {engine !== "off" && (
        <TextField
          label={needsKey ? "Address (optional)" : "Address"}
          inputMode="url"
          placeholder={needsKey ? undefined : "https://search.example.com"}
          hint={
            needsKey
              ? "Only for a gateway that takes the place of its public address."
              : "A private address must also be listed in the server's STOA_ALLOW_PRIVATE."
          }
          required={!needsKey}
          error={fieldError(save.error, "url")}
          value={url}
          onChange={({ target }) => setDraft({ ...shown, url: target.value })}
          {...VERBATIM}
        />
      )}
      <FormError error={save.error} fields={["url", "key"]} />
      <Row>
        <Button type="submit" variant="primary" busy={save.isPending}>
          Save
        </Button>
      </Row>
    </Form>
  );
}
