export default function FilesPanel(_: { workspaceId: string; canEdit: boolean }) {
  return null;
}
