import { useQuery } from "@tanstack/react-query";
import { Check, Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, type Schemas } from "@/api";
import styles from "@/features/settings/settings.module.css";
import { formatCount } from "@/lib/format";
import { Button, Chip, type Column, confirm, EmptyState, MenuItem, Row, Stack, Table } from "@/ui";
import { FormError, RowMenu, useChange } from "@/ui/forms";
import { EditModelDialog } from "./EditModelDialog";
import { EditProviderDialog } from "./providerDialogs";
import { modelsQuery } from "./queries";

type Model = Schemas["Model"];

const price = new Intl.NumberFormat("en", { style: "currency", currency: "USD", maximumFractionDigits: 4 });
const notSet = <span className={styles.muted}>Not set</span>;

const COLUMNS: Column<Model>[] = [
  {
    header: "Model",
    cell: ({ name, is_default }) => (
      <Row>
        {name}
        {is_default && (
          <Chip tone="accent" icon={Check}>
            Default
          </Chip>
        )}
      </Row>
    ),
  },
  {
    header: "Context",
    kind: "number",
    cell: ({ context_window }) => (context_window ? context_window.toLocaleString("en") : notSet),
  },
  {
    header: "Price in, out",
    kind: "number",
    cell: ({ prices }) => (prices ? `${price.format(prices.input)}, ${price.format(prices.output)}` : notSet),
  },
];

export function ProviderCard({
  provider,
  onAddModels,
}: {
  provider: Schemas["Provider"];
  onAddModels(): void;
}) {
  const models = useQuery(modelsQuery).data?.filter((model) => model.provider_id === provider.id) ?? [];
  const [isEditing, setIsEditing] = useState(false);
  const [edited, setEdited] = useState<Model>();
  const change = useChange(["providers", "models", "settings"], (send: () => Promise<unknown>) => send());
  const at = (id: string) => ({ params: { path: { id } } });

  async function removeProvider() {
    const message = `Its key and its ${formatCount(models.length, "model")} go too. Chats that use one go on with the team's default.`;
    if (
      await confirm({ title: `Remove ${provider.name}?`, message, action: "Remove provider", danger: true })
    )
      change.mutate(() => api.DELETE("/api/v1/providers/{id}", at(provider.id)));
  }

  async function removeModel({ id, name }: Model) {
    const message = "Chats that use it go on with the team's default.";
    if (await confirm({ title: `Remove ${name}?`, message, action: "Remove model", danger: true }))
      change.mutate(() => api.DELETE("/api/v1/models/{id}", at(id)));
  }

  const makeDefault = ({ id }: Model) =>
    change.mutate(() => api.PATCH("/api/v1/models/{id}", { ...at(id), body: { is_default: true } }));

  const actions = (model: Model) => (
    <RowMenu name={model.name}>
      <MenuItem icon={Pencil} onSelect={() => setEdited(model)}>
        Edit
      </MenuItem>
      {!model.is_default && (
        <MenuItem icon={Check} onSelect={() => makeDefault(model)}>
          Make the default
        </MenuItem>
      )}
      <MenuItem icon={Trash2} danger onSelect={() => removeModel(model)}>
        Remove
      </MenuItem>
    </RowMenu>
  );

  return (
    <Stack gap={8} className={styles.provider}>
      <div className={styles.subject}>
        <div>
          <h3 className="truncate">{provider.name}</h3>
          <p className={`truncate ${styles.muted}`}>
            {provider.has_key ? "Key stored" : "No key"} · {provider.base_url}
          </p>
        </div>
        <RowMenu name={provider.name}>
          <MenuItem icon={Plus} onSelect={onAddModels}>
            Add models
          </MenuItem>
          <MenuItem icon={Pencil} onSelect={() => setIsEditing(true)}>
            Edit
          </MenuItem>
          <MenuItem icon={Trash2} danger onSelect={removeProvider}>
            Remove
          </MenuItem>
        </RowMenu>
      </div>
      <FormError error={change.error} />
      <Table
        label={`Models of ${provider.name}`}
        columns={[...COLUMNS, { header: "Actions", kind: "actions", cell: actions }]}
        items={models}
        keyOf={({ id }) => id}
        empty={
          <EmptyState title="No models yet" action={<Button onClick={onAddModels}>Add models</Button>} />
        }
      />
      {isEditing && <EditProviderDialog provider={provider} onClose={() => setIsEditing(false)} />}
      {edited && <EditModelDialog model={edited} onClose={() => setEdited(undefined)} />}
    </Stack>
  );
}
