import {
  Archive,
  ArchiveRestore,
  Copy,
  Download,
  Ellipsis,
  FolderInput,
  Mail,
  MailOpen,
  Pencil,
  Pin,
  PinOff,
  Trash2,
} from "lucide-react";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { canWriteIn, useProject } from "@/features/projects/useProject";
import { IconButton, Menu, MenuItem, MenuSeparator } from "@/ui";
import { askToMove, toggleArchived, togglePinned, withActions } from "./changes";
import { toggleUnread } from "./reading";
import { type Session, titleOf } from "./titles";

export function useCanChange(session: Session): boolean {
  const project = useProject(session.project_id);
  return session.project_id === null || canWriteIn(project);
}

interface SessionMenuProps {
  session: Session;
  inList?: boolean;
  /** Items that come first. */
  children?: ReactNode;
}

/** All that can be done to a chat. In a list, where there are many, its button is named after the chat. */
export function SessionMenu({ session, inList, children }: SessionMenuProps) {
  const title = titleOf(session);
  const trigger = inList ? (
    <IconButton icon={Ellipsis} label="More" aria-label={`Actions for ${title}`} size="small" />
  ) : (
    <IconButton icon={Ellipsis} label="Chat actions" />
  );
  return (
    <Menu label={title} placement="bottom-end" trigger={trigger}>
      {children}
      <Items session={session} />
    </Menu>
  );
}

function Items({ session }: { session: Session }) {
  const [, navigate] = useLocation();
  const canChange = useCanChange(session);
  const rename = () => withActions("The chat was not renamed.", (act) => act.rename(session));
  const duplicate = () =>
    withActions("The chat was not duplicated.", (act) => act.duplicate(session, navigate));
  const remove = () => withActions("The chat was not deleted.", (act) => act.remove(session, navigate));
  const save = (format: "json" | "markdown") =>
    withActions("The chat was not exported.", (act) => act.save(session, format));

  const duplicateItem = (
    <MenuItem icon={Copy} onSelect={duplicate}>
      Duplicate
    </MenuItem>
  );
  const exportItems = (
    <>
      <MenuItem icon={Download} onSelect={() => save("markdown")}>
        Export as Markdown
      </MenuItem>
      <MenuItem icon={Download} onSelect={() => save("json")}>
        Export as JSON
      </MenuItem>
    </>
  );

  // A subagent's session is in no list, and moves and goes with its parent.
  if (session.parent_id) {
    return (
      <>
        {canChange && duplicateItem}
        {exportItems}
      </>
    );
  }
  return (
    <>
      <MenuItem icon={session.pinned ? PinOff : Pin} onSelect={() => togglePinned(session)}>
        {session.pinned ? "Unpin" : "Pin"}
      </MenuItem>
      <MenuItem icon={session.unread ? MailOpen : Mail} onSelect={() => toggleUnread(session)}>
        Mark as {session.unread ? "read" : "unread"}
      </MenuItem>
      {canChange && (
        <>
          <MenuItem icon={Pencil} onSelect={rename}>
            Rename
          </MenuItem>
          <MenuItem icon={FolderInput} onSelect={() => askToMove(session)}>
            {session.project_id ? "Move" : "Move to a project"}
          </MenuItem>
          {duplicateItem}
        </>
      )}
      <MenuSeparator />
      {exportItems}
      {canChange && (
        <>
          <MenuSeparator />
          <MenuItem
            icon={session.archived ? ArchiveRestore : Archive}
            onSelect={() => toggleArchived(session)}
          >
            {session.archived ? "Restore from archive" : "Archive"}
          </MenuItem>
          <MenuItem icon={Trash2} danger onSelect={remove}>
            Delete
          </MenuItem>
        </>
      )}
    </>
  );
}
