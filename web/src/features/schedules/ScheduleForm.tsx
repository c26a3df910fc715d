import { useQuery } from "@tanstack/react-query";
import { ChevronDown, ChevronRight } from "lucide-react";
import { useState } from "react";
import { api, fieldError, unwrap } from "@/api";
import { offerPush } from "@/features/notifications/PushOffer";
import { projectsQuery } from "@/features/projects/queries";
import { canWriteIn } from "@/features/projects/useProject";
import { useRevealedError } from "@/features/scopes/useRevealedError";
import { useMe } from "@/features/users/useMe";
import { useDraft } from "@/lib/drafts";
import { newId } from "@/lib/ids";
import { Button, Row, Select, Stack, TextArea, TextField, toast } from "@/ui";
import { Form, FormError, useChange } from "@/ui/forms";
import styles from "./Form.module.css";
import { remember, type Schedule } from "./queries";
import { ScheduleOptions } from "./ScheduleOptions";
import { changesTo, typedIn, type Values } from "./values";
import { WhenFields } from "./WhenFields";

const FIELDS = ["name", "prompt", "schedule", "timezone"];

interface ScheduleFormProps {
  /** Under which name what is typed outlives a reload. */
  draftName: string;
  start: Values;
  /** Without it, the form makes a new one. */
  saved?: Schedule;
  onLeave(made?: Schedule): void;
}

export function ScheduleForm({ draftName, start, saved, onLeave }: ScheduleFormProps) {
  const me = useMe();
  // Only what was typed is held, so the rest follows the server.
  const [draft, setDraft] = useDraft(`${me.id}:schedule:${draftName}`);
  const typed = typedIn(draft);
  const values = { ...start, ...typed };
  const projects = useQuery(projectsQuery).data?.filter(canWriteIn) ?? [];
  const [showsOptions, setShowsOptions] = useState(saved !== undefined);
  // The same request sent again, after an answer that was lost, makes no second schedule.
  const [attempt, setAttempt] = useState(newId);

  function send() {
    if (saved) {
      const params = { path: { id: saved.id } };
      return api.PATCH("/api/v1/schedules/{id}", { params, body: changesTo(start, typed) });
    }
    return api.POST("/api/v1/schedules", {
      params: { header: { "Idempotency-Key": attempt } },
      body: values,
    });
  }
  function leave(made?: Schedule) {
    onLeave(made);
    setDraft("");
  }
  const save = useChange(
    ["schedules"],
    async () => remember(await unwrap(send())),
    (made) => {
      leave(made);
      toast(saved ? "Schedule saved" : "Schedule created");
      if (!saved) offerPush(me.id);
    },
  );
  function change(changes: Partial<Values>) {
    setDraft((old) => JSON.stringify({ ...typedIn(old), ...changes }));
    setAttempt(newId());
    if (save.isError) save.reset();
  }
  const text = (name: "name" | "prompt") => ({
    required: true,
    dir: "auto",
    value: values[name],
    error: fieldError(save.error, name),
    onChange: ({ target }: { target: { value: string } }) => change({ [name]: target.value }),
  });

  useRevealedError(save.error);

  return (
    <Form onSubmit={() => save.isPending || save.mutate()}>
      <TextField label="Name" autoComplete="off" {...text("name")} />
      <TextArea
        label="What should the agent do?"
        rows={5}
        className={styles.prompt}
        hint="Each run starts a new chat, so say all that it needs. If it replies [SILENT], nothing is sent."
        {...text("prompt")}
      />
      <WhenFields value={values} saved={saved} error={save.error} onChange={change} />
      {!saved && (projects.length > 0 || values.project_id) && (
        <Select
          label="Project"
          hint={values.project_id ? "Its members see the schedule and its runs." : undefined}
          value={values.project_id ?? ""}
          onChange={({ target }) =>
            // The others belong to the project that was chosen before.
            change({ project_id: target.value || null, workspace_id: null, profile_id: null, skills: [] })
          }
        >
          <option value="">None: only you see it</option>
          {projects.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </Select>
      )}
      <Stack gap={12}>
        <Button
          variant="ghost"
          icon={showsOptions ? ChevronDown : ChevronRight}
          aria-expanded={showsOptions}
          className={styles.disclosure}
          onClick={() => setShowsOptions(!showsOptions)}
        >
          Options
        </Button>
        {showsOptions && <ScheduleOptions value={values} isSaved={saved !== undefined} onChange={change} />}
      </Stack>
      <FormError error={save.error} fields={FIELDS} />
      <Row className={styles.buttons}>
        <Button onClick={() => leave()}>Cancel</Button>
        <Button type="submit" variant="primary" busy={save.isPending}>
          {saved ? "Save" : "Create schedule"}
        </Button>
      </Row>
    </Form>
  );
}
