import type { ReactNode } from "react";
import { fieldError } from "@/api";
import { useWantedLine } from "@/code/useWantedLine";
import { ModelRows } from "@/features/models/choices";
import { Clashes } from "@/features/scopes/Clashes";
import { EditorField } from "@/features/scopes/EditorField";
import { SaveBar } from "@/features/scopes/unsaved";
import type { Editing } from "@/features/scopes/useEditing";
import { useRevealedError } from "@/features/scopes/useRevealedError";
import { Choices } from "@/features/settings/Choices";
import { Card, SettingsRow, SettingsSection, Stack, Switch, TextField } from "@/ui";
import { Form, FormError, VERBATIM } from "@/ui/forms";
import { SkillChoices, ToolsetChoices } from "./abilities";
import { Fallbacks } from "./Fallbacks";
import { FIELD_LABELS, type FieldName, useWords, type Values } from "./values";
import { POLICIES } from "./wording";

interface ProfileFormProps {
  editing: Editing<Values>;
  scopeId: string;
  isBuiltIn?: boolean;
  /** The verb, for a profile that does not exist yet. */
  create?: string;
  /** More fields, after the description. */
  children?: ReactNode;
}

export function ProfileForm({ editing, scopeId, isBuiltIn, create, children }: ProfileFormProps) {
  const { values, change, error } = editing;
  const wordsFor = useWords();
  const line = useWantedLine();
  useRevealedError(error);
  const describe = (field: string, value: unknown) => ({
    label: FIELD_LABELS[field as FieldName] ?? "Owner",
    text: wordsFor({ ...values, [field]: value })[field as FieldName] ?? "",
  });

  return (
    <Form onSubmit={() => (create || editing.isUnsaved) && editing.save()}>
      <Stack gap={32}>
        <Stack>
          {!isBuiltIn && (
            <TextField
              label="Name"
              hint="It is made plain: “Code Review” becomes code-review."
              error={fieldError(error, "name")}
              required
              {...VERBATIM}
              value={values.name}
              onChange={({ target }) => change({ name: target.value })}
            />
          )}
          <TextField
            label="Description"
            hint="For people who choose among profiles. The agent does not see it."
            error={fieldError(error, "description")}
            autoComplete="off"
            value={values.description}
            onChange={({ target }) => change({ description: target.value })}
          />
          {children}
        </Stack>
        <div>
          <SettingsSection title="Persona" description="Who the agent is and how it works, in Markdown.">
            <EditorField
              label="Persona"
              path="SOUL.md"
              error={fieldError(error, "persona")}
              value={values.persona}
              line={line}
              onChange={(persona) => change({ persona })}
            />
          </SettingsSection>
          <SettingsSection title="Model" description="A chat can still choose another.">
            <div>
              <ModelRows
                value={values}
                unset={{ model: "The default", effort: "The default" }}
                onChange={change}
              />
            </div>
          </SettingsSection>
          <Fallbacks
            value={values.fallback_model_ids}
            modelId={values.model_id}
            onChange={(fallback_model_ids) => change({ fallback_model_ids })}
          />
          <ToolsetChoices value={values.toolsets} onChange={(toolsets) => change({ toolsets })} />
          <SkillChoices
            scopeId={scopeId}
            isOff={values.toolsets?.includes("skills") === false}
            value={values.skills}
            onChange={(skills) => change({ skills })}
          />
          <SettingsSection title="Approvals" description="When the agent stops and waits for a person.">
            <Card>
              <Choices
                label="Approvals"
                choices={POLICIES}
                value={values.approval_policy}
                onChange={(approval_policy) => change({ approval_policy })}
              />
            </Card>
          </SettingsSection>
          <SettingsSection title="Achievements">
            <SettingsRow
              label="Tell the agent of achievements"
              description="A private chat begins with a few lines on its owner's badges, strengths and gaps."
            >
              <Switch
                label="Tell the agent of achievements"
                hideLabel
                checked={values.with_achievements}
                onChange={(with_achievements) => change({ with_achievements })}
              />
            </SettingsRow>
          </SettingsSection>
        </div>
      </Stack>
      <SaveBar editing={editing} create={create}>
        <Clashes editing={editing} name="This profile" describe={describe} />
        <FormError error={error} fields={["name", "description", "persona"]} />
      </SaveBar>
    </Form>
  );
}
