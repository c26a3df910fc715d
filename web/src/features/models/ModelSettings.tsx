import { useQuery } from "@tanstack/react-query";
import { Boxes, Plus } from "lucide-react";
import { useState } from "react";
import { api, type Schemas } from "@/api";
import { teamSettingsQuery } from "@/features/settings/queries";
import { Button, Card, EmptyState, SettingsSection, Stack } from "@/ui";
import { FormError, Loaded, useChange } from "@/ui/forms";
import { AddModelsDialog } from "./AddModelsDialog";
import { ModelRows } from "./choices";
import { ProviderCard } from "./ProviderCard";
import { AddProviderDialog } from "./providerDialogs";
import { providersQuery } from "./queries";

export function ModelSettings() {
  const providers = useQuery(providersQuery);
  const team = useQuery(teamSettingsQuery);
  const [isAdding, setIsAdding] = useState(false);
  const [choosingFrom, setChoosingFrom] = useState<Schemas["Provider"]>();
  return (
    <>
      <SettingsSection
        title="Providers"
        description="Everyone can use these models. A change applies from the next run on."
        action={
          <Button icon={Plus} onClick={() => setIsAdding(true)}>
            Add provider
          </Button>
        }
      >
        <Loaded query={providers}>
          {(all) => (
            <Stack>
              {all.map((provider) => (
                <ProviderCard
                  key={provider.id}
                  provider={provider}
                  onAddModels={() => setChoosingFrom(provider)}
                />
              ))}
              {all.length === 0 && (
                <Card>
                  <EmptyState icon={Boxes} title="No provider yet">
                    The agent cannot answer until it has a model.
                  </EmptyState>
                </Card>
              )}
            </Stack>
          )}
        </Loaded>
      </SettingsSection>
      <SettingsSection title="The team's defaults" description="For people who have not chosen their own.">
        <Loaded query={team}>{(saved) => <TeamDefaults saved={saved} />}</Loaded>
      </SettingsSection>
      {isAdding && (
        <AddProviderDialog
          onClose={() => setIsAdding(false)}
          onAdded={(provider) => {
            setIsAdding(false);
            setChoosingFrom(provider);
          }}
        />
      )}
      {choosingFrom && <AddModelsDialog provider={choosingFrom} onClose={() => setChoosingFrom(undefined)} />}
    </>
  );
}

function TeamDefaults({ saved }: { saved: Schemas["TeamSettings"] }) {
  const save = useChange(["settings", "models"], (body: Schemas["TeamSettingsPatch"]) =>
    api.PATCH("/api/v1/team/settings", { body }),
  );
  const settings = save.isPending ? { ...saved, ...save.variables } : saved;
  return (
    <Stack gap={12}>
      <div>
        <ModelRows value={settings} unset={{ effort: "The model's own" }} onChange={save.mutate} />
      </div>
      <FormError error={save.error} />
    </Stack>
  );
}
