import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { ApiError, api, queryClient, type Schemas, unwrap } from "@/api";
import { ConnectionFields, numberOrNull, OllamaWindowField } from "@/features/models/fields";
import { ListFailure } from "@/features/models/ListFailure";
import { connectionFor, needsContextWindow, OPENAI, providerOf } from "@/features/models/presets";
import { modelsQuery, providersQuery } from "@/features/models/queries";
import { Button, Field, Picker, SelectButton, TextField } from "@/ui";
import { Form, FormError, useChange, useFields, VERBATIM } from "@/ui/forms";
import { SetupStep } from "./SetupStep";

/** Takes over what an earlier try has stored, so that trying again never makes a second copy. */
async function saveAsDefault(
  provider: Schemas["NewProvider"],
  model: Omit<Schemas["NewModel"], "provider_id">,
) {
  const at = (id: string) => ({ params: { path: { id } } });
  const providers = await queryClient.fetchQuery({ ...providersQuery, staleTime: 0 });
  const stored = providers.find(({ name }) => name === provider.name);
  const { id: provider_id } = await unwrap(
    stored
      ? api.PATCH("/api/v1/providers/{id}", { ...at(stored.id), body: provider })
      : api.POST("/api/v1/providers", { body: provider }),
  );
  const models = await queryClient.fetchQuery({ ...modelsQuery, staleTime: 0 });
  const known = models.find((each) => each.provider_id === provider_id && each.name === model.name);
  const body = { ...model, is_default: true };
  if (known) await api.PATCH("/api/v1/models/{id}", { ...at(known.id), body });
  else await api.POST("/api/v1/models", { body: { ...body, provider_id } });
}

export function ConnectModel({ onConnected }: { onConnected(): void }) {
  const [connection, setConnection] = useState(connectionFor(OPENAI));
  const { values, field, change } = useFields({ model: "", window: "" });
  const provider = providerOf(connection);
  const { protocol, base_url, key } = provider;

  const discover = useMutation({
    mutationFn: () => unwrap(api.POST("/api/v1/providers/discover", { body: { protocol, base_url, key } })),
  });
  const offered = discover.data?.items ?? [];
  const listFailed = discover.error instanceof ApiError && discover.error.code === "provider_failed";
  const mustType = listFailed || (discover.isSuccess && offered.length === 0);
  const hasAsked = discover.isSuccess || listFailed;
  const picked = offered.find(({ name }) => name === values.model) ?? offered[0];

  const save = useChange(
    ["models", "providers", "settings"],
    () => {
      const typedWindow = needsContextWindow(provider) ? numberOrNull(values.window) : null;
      const context_window = typedWindow ?? picked?.context_window;
      return saveAsDefault(provider, { name: values.model.trim(), ...picked, context_window });
    },
    onConnected,
  );
  const error = save.error ?? (listFailed ? null : discover.error);

  return (
    <SetupStep step="Model" title="Connect a model" description="The team's default. You can add more later.">
      <Form onSubmit={() => (hasAsked ? save.mutate() : discover.mutate())}>
        <ConnectionFields
          value={connection}
          error={error}
          onChange={(changed) => {
            setConnection(changed);
            discover.reset();
            save.reset();
          }}
        />
        {listFailed && <ListFailure error={discover.error} keyAdvice="Check it, and try again." />}
        {mustType && (
          <TextField
            label="Model"
            hint="The provider's own name for it."
            required
            {...VERBATIM}
            {...field("model")}
          />
        )}
        {picked && (
          <Field label="Model" hint="It must be able to call tools.">
            {(control) => (
              <Picker
                label="Model"
                options={offered.map(({ name }) => ({ value: name, label: name }))}
                value={picked.name}
                onChange={(model) => change({ model })}
                trigger={<SelectButton {...control}>{picked.name}</SelectButton>}
              />
            )}
          </Field>
        )}
        {hasAsked && needsContextWindow(provider) && <OllamaWindowField {...field("window")} />}
        <FormError error={error} fields={["base_url", "key"]} />
        <Button type="submit" variant="primary" busy={discover.isPending || save.isPending}>
          {hasAsked ? "Save and continue" : "Find models"}
        </Button>
      </Form>
    </SetupStep>
  );
}
