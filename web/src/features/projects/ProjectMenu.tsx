import { useQuery } from "@tanstack/react-query";
import {
  Archive,
  ChartColumn,
  Ellipsis,
  History,
  LogOut,
  Pencil,
  ShieldCheck,
  Trash2,
  Upload,
} from "lucide-react";
import { useLocation } from "wouter";
import { api } from "@/api";
import { chooseChatFiles } from "@/features/sessions/importChats";
import { meQuery } from "@/features/users/queries";
import { useDefaultWorkspace } from "@/features/workspaces/queries";
import { attempt, showDialog } from "@/shell";
import { confirm, IconButton, Menu, MenuItem, MenuSeparator, toast } from "@/ui";
import { DeleteProject, forgetProject } from "./DeleteProject";
import { editProject } from "./ProjectForm";
import { canWriteIn, type Project } from "./useProject";

export function ProjectMenu({ project }: { project: Project }) {
  const [, navigate] = useLocation();
  const me = useQuery(meQuery).data;
  const workspace = useDefaultWorkspace(project.id);
  const isOwner = project.role === "owner";

  async function leave(userId: string) {
    const message = "You lose access to its chats and files, yours included, until an owner adds you again.";
    const title = `Leave “${project.name}”?`;
    if (!(await confirm({ title, message, action: "Leave project", danger: true }))) return;
    const path = { id: project.id, user_id: userId };
    await api.DELETE("/api/v1/projects/{id}/members/{user_id}", { params: { path } });
    navigate("/chats", { replace: true });
    forgetProject(project.id);
    toast("You left the project");
  }

  return (
    <Menu
      label={project.name}
      placement="bottom-end"
      trigger={<IconButton icon={Ellipsis} label="Project actions" />}
    >
      {isOwner && (
        <MenuItem icon={Pencil} onSelect={() => editProject(project)}>
          Edit name and colour
        </MenuItem>
      )}
      {workspace && (
        <MenuItem
          icon={ShieldCheck}
          onSelect={() => navigate(`/settings/workspaces?workspace=${workspace.id}`)}
        >
          Network and secrets
        </MenuItem>
      )}
      <MenuItem icon={Archive} onSelect={() => navigate(`/chats?project=${project.id}&archived=true`)}>
        Archived chats
      </MenuItem>
      <MenuItem icon={ChartColumn} onSelect={() => navigate(`/settings/usage?project=${project.id}`)}>
        Usage and budget
      </MenuItem>
      {isOwner && (
        <MenuItem icon={History} onSelect={() => navigate(`/settings/activity?project=${project.id}`)}>
          Activity
        </MenuItem>
      )}
      {canWriteIn(project) && (
        <MenuItem icon={Upload} onSelect={() => chooseChatFiles({ project, navigate })}>
          Import a chat
        </MenuItem>
      )}
      <MenuSeparator />
      <MenuItem icon={LogOut} onSelect={() => me && attempt("You are still a member.", () => leave(me.id))}>
        Leave project
      </MenuItem>
      {isOwner && (
        <MenuItem
          icon={Trash2}
          danger
          onSelect={() => showDialog((close) => <DeleteProject project={project} onClose={close} />)}
        >
          Delete project
        </MenuItem>
      )}
    </Menu>
  );
}
