import { useState } from "react";
import { FileBrowser } from "./FileBrowser";

/** A chat's workspace, for its side panel. */
export default function FilesPanel({ workspaceId, canEdit }: { workspaceId: string; canEdit: boolean }) {
  const [places, setPlaces] = useState<Record<string, string>>({});
  return (
    <FileBrowser
      key={workspaceId}
      workspaceId={workspaceId}
      canEdit={canEdit}
      place={places[workspaceId] ?? ""}
      go={(place) => setPlaces({ ...places, [workspaceId]: place })}
    />
  );
}
