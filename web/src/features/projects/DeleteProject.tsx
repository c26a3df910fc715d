import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, messageOf, queryClient, type Schemas } from "@/api";
import { Banner, Button, Dialog, toast } from "@/ui";
import styles from "./Projects.module.css";
import { projectsQuery } from "./queries";
import type { Project } from "./useProject";

const CHOICES = [
  {
    value: "keep",
    label: "Keep them as mine",
    effect:
      "They become private to you, as do its profiles, skills, memories, MCP servers and secrets. The other members can no longer see them.",
  },
  {
    value: "delete",
    label: "Delete them too",
    effect:
      "Every member's chats in it and its files are deleted, with its profiles, skills, memories, MCP servers and secrets. This cannot be undone.",
  },
] as const;

/** Drops a project that is no longer one's own from what is shown, and fetches what went with it. */
export function forgetProject(id: string): void {
  queryClient.setQueryData(projectsQuery.queryKey, (all) => all?.filter((other) => other.id !== id));
  for (const subject of ["sessions", "workspaces", "profiles", "skills", "memories", "mcp-servers"])
    void queryClient.invalidateQueries({ queryKey: [subject] });
}

export function DeleteProject({ project, onClose }: { project: Project; onClose(): void }) {
  const [, navigate] = useLocation();
  const [contents, setContents] = useState<Schemas["Contents"]>("keep");
  const remove = useMutation({
    mutationFn: () => api.DELETE("/api/v1/projects/{id}", { params: { path: project, query: { contents } } }),
    onSuccess() {
      onClose();
      navigate("/chats", { replace: true });
      forgetProject(project.id);
      toast("Project deleted");
    },
  });

  return (
    <Dialog
      role="alertdialog"
      title={`Delete “${project.name}”?`}
      onClose={onClose}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="danger" busy={remove.isPending} onClick={() => remove.mutate()}>
            {contents === "keep" ? "Delete project" : "Delete everything"}
          </Button>
        </>
      }
    >
      <fieldset>
        <legend className={styles.legend}>What becomes of its chats and files?</legend>
        {CHOICES.map(({ value, label, effect }) => (
          <label key={value} className={styles.choice}>
            <input
              type="radio"
              name="contents"
              checked={value === contents}
              onChange={() => setContents(value)}
            />
            {label}
            <span>{effect}</span>
          </label>
        ))}
      </fieldset>
      {remove.error && <Banner tone="danger">{messageOf(remove.error)}</Banner>}
    </Dialog>
  );
}
