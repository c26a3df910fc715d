import { Pencil, Plus } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { printable } from "@/features/files/paths";
import { useEdits } from "@/features/scopes/edits";
import { useIsWide } from "@/lib/media";
import { IconButton, Select } from "@/ui";
import { AddFileDialog } from "./dialogs";
import { hrefOf, MAIN_FILE, type Skill } from "./queries";
import styles from "./skills.module.css";

/** A skill's files: a list beside the open one where there is room, and a select above it elsewhere. */
export function FileList({ skill, current, canWrite }: { skill: Skill; current: string; canWrite: boolean }) {
  const [, navigate] = useLocation();
  const [isAdding, setIsAdding] = useState(false);
  const unsaved = useEdits(skill.id)[0].map(({ field }) => field);
  // A file that someone has removed stays listed while there are changes to it.
  const paths = [...new Set([MAIN_FILE, ...skill.files.map(({ path }) => path), ...unsaved])];
  const isWide = useIsWide();
  if (!isWide && !canWrite && paths.length === 1) return null;

  return (
    <nav aria-label="Files" className={styles.files}>
      {isWide ? (
        <h2>Files</h2>
      ) : (
        <Select
          label="File"
          hideLabel
          value={current}
          onChange={({ target }) => navigate(hrefOf(skill.id, target.value))}
        >
          {[...new Set([...paths, current])].map((path) => (
            <option key={path} value={path}>
              {printable(path) + (unsaved.includes(path) ? " (unsaved)" : "")}
            </option>
          ))}
        </Select>
      )}
      {canWrite && <IconButton icon={Plus} label="Add a file" onClick={() => setIsAdding(true)} />}
      {isWide && (
        <ul>
          {paths.map((path) => (
            <li key={path}>
              <Link
                href={hrefOf(skill.id, path)}
                data-row
                aria-current={path === current ? "page" : undefined}
              >
                {printable(path)}
                {unsaved.includes(path) && <Pencil role="img" aria-hidden={false} aria-label="Unsaved" />}
              </Link>
            </li>
          ))}
        </ul>
      )}
      {isAdding && <AddFileDialog skill={skill} onClose={() => setIsAdding(false)} />}
    </nav>
  );
}
