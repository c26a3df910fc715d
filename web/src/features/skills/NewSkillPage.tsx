import { useLocation, useSearchParams } from "wouter";
import { api, fieldError, unwrap } from "@/api";
import { EditorField } from "@/features/scopes/EditorField";
import { ScopeSelect } from "@/features/scopes/ScopeSelect";
import { SaveBar } from "@/features/scopes/unsaved";
import { useEditing } from "@/features/scopes/useEditing";
import { useRevealedError } from "@/features/scopes/useRevealedError";
import { useScopes } from "@/features/scopes/useScopes";
import { Page } from "@/shell";
import { Banner, SettingsSection, TextField } from "@/ui";
import { Form, FormError, VERBATIM } from "@/ui/forms";
import { compose, hasFrontMatter } from "./document";
import { hrefOf, remember } from "./queries";

/** The server sees only the whole file, and this is how it begins a complaint about the name in it. */
const ABOUT_THE_NAME = /^SKILL\.md has a name that /;

export default function NewSkillPage() {
  const [, navigate] = useLocation();
  const [params] = useSearchParams();
  const scopes = useScopes();
  const editing = useEditing({
    id: "new-skill",
    subject: "skills",
    stored: { name: "", description: "", category: "", instructions: "", owner: "" },
    async send(): Promise<{ id: string }> {
      const body = { scope_id: owner.id, category: values.category, content: compose(values) };
      return remember(await unwrap(api.POST("/api/v1/skills", { body })));
    },
    onSaved: ({ id }) => navigate(hrefOf(id), { replace: true }),
  });
  const { values, change, error } = editing;
  const wanted = values.owner || params.get("owner");
  const owner = scopes.find(({ id, canWrite }) => canWrite && id === wanted) ?? scopes[0];
  useRevealedError(error);

  const isWhole = hasFrontMatter(values.instructions);
  const complaint = fieldError(error, "name") ?? fieldError(error, "content");
  const blamesName = !isWhole && (fieldError(error, "name") || ABOUT_THE_NAME.test(complaint ?? ""));
  const field = (name: "name" | "description" | "category") => ({
    value: values[name],
    onChange: ({ target }: { target: { value: string } }) => change({ [name]: target.value }),
  });

  return (
    <Page title="New skill" back="/skills">
      <Form onSubmit={editing.save}>
        {isWhole ? (
          <Banner>The name and the description come from the front matter below.</Banner>
        ) : (
          <>
            <TextField
              label="Name"
              hint="It becomes a command: “Release notes” is /release-notes."
              error={blamesName ? complaint?.replace(ABOUT_THE_NAME, "This ") : undefined}
              required
              {...VERBATIM}
              {...field("name")}
            />
            <TextField
              label="When to use it"
              hint="The agent reads this in every chat, and loads the rest when it fits."
              required
              pattern=".*\S.*"
              autoComplete="off"
              {...field("description")}
            />
          </>
        )}
        <TextField
          label="Category"
          hint="Optional."
          error={fieldError(error, "category")}
          {...field("category")}
        />
        <ScopeSelect value={owner.id} onChange={(id) => change({ owner: id })} />
        <SettingsSection
          title="Instructions"
          description="In Markdown, or paste a whole SKILL.md. Scripts and other files can be added afterwards."
        >
          <EditorField
            label="Instructions"
            path="SKILL.md"
            error={blamesName ? undefined : complaint}
            value={values.instructions}
            onChange={(instructions) => change({ instructions })}
          />
        </SettingsSection>
        <SaveBar editing={editing} create="Create skill">
          <FormError error={error} fields={["name", "content", "category"]} />
        </SaveBar>
      </Form>
    </Page>
  );
}
