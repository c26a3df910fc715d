import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { Link, useLocation } from "wouter";
import { ColorDot, IconButton } from "@/ui";
import { newProject } from "./newProject";
import styles from "./ProjectLinks.module.css";
import { projectsQuery } from "./queries";

/** More would push the chats out of sight. */
const MAX_SHOWN = 5;

/** The sidebar's projects. */
export function ProjectLinks() {
  const [location] = useLocation();
  const projects = useQuery(projectsQuery).data ?? [];
  const isOpen = (id: string) => location === `/projects/${id}`;
  const shown = projects.filter(({ id }, index) => index < MAX_SHOWN || isOpen(id));
  return (
    <div className={styles.projects}>
      <div className={styles.heading}>
        <Link href="/projects">Projects</Link>
        <IconButton icon={Plus} label="New project" size="small" onClick={newProject} />
      </div>
      {shown.map(({ id, name, color }) => (
        <Link
          key={id}
          href={`/projects/${id}`}
          aria-current={isOpen(id) ? "page" : undefined}
          className={styles.link}
        >
          <ColorDot color={color} />
          <span className="truncate">{name}</span>
        </Link>
      ))}
      {shown.length < projects.length && (
        <Link href="/projects" className={`${styles.link} ${styles.more}`}>
          All {projects.length} projects
        </Link>
      )}
    </div>
  );
}
