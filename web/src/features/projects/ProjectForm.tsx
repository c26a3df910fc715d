import { useMutation } from "@tanstack/react-query";
import { Check } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, messageOf, queryClient, unwrap } from "@/api";
import { showDialog } from "@/shell";
import { Button, Dialog, PROJECT_COLORS, type ProjectColor, projectColor, TextField } from "@/ui";
import styles from "./Projects.module.css";
import { projectsQuery } from "./queries";
import type { Project } from "./useProject";

/** Asks for a project's name and colour. Without a project it makes one, and opens it. */
export function editProject(project?: Project): void {
  showDialog((close) => <ProjectForm project={project} onClose={close} />);
}

function unusedColor(): ProjectColor {
  const used = queryClient.getQueryData(projectsQuery.queryKey)?.map(({ color }) => color);
  return PROJECT_COLORS.find((color) => !used?.includes(color)) ?? "blue";
}

function ProjectForm({ project, onClose }: { project?: Project; onClose(): void }) {
  const [, navigate] = useLocation();
  const [name, setName] = useState(project?.name ?? "");
  const [color, setColor] = useState(project?.color ?? unusedColor);
  const save = useMutation({
    mutationFn: (body: Pick<Project, "name" | "color">) =>
      unwrap(
        project
          ? api.PATCH("/api/v1/projects/{id}", { params: { path: project }, body })
          : api.POST("/api/v1/projects", { body }),
      ),
    async onSuccess({ id }) {
      await queryClient.invalidateQueries({ queryKey: ["projects"] });
      onClose();
      if (!project) navigate(`/projects/${id}`);
    },
  });

  return (
    <Dialog
      title={project ? "Edit project" : "New project"}
      description={!project && "A project's chats and files are shared with the people you add to it."}
      onClose={onClose}
      onSubmit={() => save.mutate({ name, color })}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={save.isPending}>
            {project ? "Save" : "Create project"}
          </Button>
        </>
      }
    >
      <TextField
        label="Name"
        required
        maxLength={200}
        autoComplete="off"
        data-autofocus
        value={name}
        error={save.error && messageOf(save.error)}
        onChange={(event) => setName(event.target.value)}
      />
      <fieldset>
        <legend className={styles.legend}>Colour</legend>
        <div className={styles.swatches}>
          {PROJECT_COLORS.map((each) => (
            <span key={each} className={styles.swatch} style={{ color: projectColor(each) }}>
              <input
                type="radio"
                name="color"
                aria-label={each}
                checked={each === color}
                onChange={() => setColor(each)}
              />
              {each === color && <Check />}
            </span>
          ))}
        </div>
      </fieldset>
    </Dialog>
  );
}
