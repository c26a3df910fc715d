import { useQuery } from "@tanstack/react-query";
import { Plus, Users } from "lucide-react";
import { Link } from "wouter";
import { useIsPhone } from "@/lib/media";
import { FailedPage, LoadingPage, Page } from "@/shell";
import { Button, ColorDot, EmptyState } from "@/ui";
import { editProject } from "./ProjectForm";
import styles from "./Projects.module.css";
import { projectsQuery } from "./queries";
import { ROLE_NAMES } from "./roles";

export default function ProjectsPage() {
  const projects = useQuery(projectsQuery);
  const isPhone = useIsPhone();
  if (projects.isPending) return <LoadingPage />;
  if (!projects.data) return <FailedPage error={projects.error} onRetry={projects.refetch} />;
  const isEmpty = projects.data.length === 0;
  const create = (
    <Button variant={isPhone && !isEmpty ? "ghost" : "primary"} icon={Plus} onClick={() => editProject()}>
      New project
    </Button>
  );
  return (
    <Page title="Projects" back="/chats" actions={!isEmpty && create}>
      {isEmpty ? (
        <EmptyState icon={Users} title="No projects yet" action={create}>
          A project shares chats and files with the people you add to it.
        </EmptyState>
      ) : (
        <ul className={styles.card}>
          {projects.data.map(({ id, name, color, role }) => (
            <li key={id}>
              <Link href={`/projects/${id}`} data-row className={styles.project}>
                <ColorDot color={color} />
                <span className="truncate">{name}</span>
                <span className={styles.muted}>{ROLE_NAMES[role]}</span>
              </Link>
            </li>
          ))}
        </ul>
      )}
    </Page>
  );
}
