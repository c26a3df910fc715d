import { useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { ApiError, queryClient, upload } from "@/api";
import { toast } from "@/ui";
import { type Edit, markUnsaved, readEdit, useEdit, writeEdit } from "./edits";
import { contentUrl } from "./paths";
import { fileQuery, type OpenedFile } from "./queries";
import { encodeText } from "./text";

/** Changes to a file, and saving them against the version that they were made to. */
export function useEditing(workspaceId: string, path: string, file: OpenedFile) {
  const edit = useEdit(workspaceId, path);
  const [isComparing, setIsComparing] = useState(false);
  const query = fileQuery(workspaceId, path);
  const stored = file.kind === "text" ? file : undefined;

  const saving = useMutation({
    async mutationFn({ mine, over }: { mine: Edit; over: string | undefined }) {
      const body = new Blob([encodeText(mine.text, mine.format)]);
      const headers: Record<string, string> = over ? { "if-match": over } : { "if-none-match": "*" };
      try {
        const response = await upload({ method: "PUT", url: contentUrl(workspaceId, path), body, headers });
        const etag = response.headers.get("etag") ?? "";
        // A fetch that began before the save would bring the old text back.
        await queryClient.cancelQueries(query);
        queryClient.setQueryData(query.queryKey, { ...mine, kind: "text", etag, bytes: body.size });
        const typedSince = readEdit(workspaceId, path);
        writeEdit(
          workspaceId,
          path,
          typedSince && typedSince.text !== mine.text ? { ...typedSince, etag } : undefined,
        );
        setIsComparing(false);
        return etag;
      } catch (error) {
        if (!(error instanceof ApiError && error.status === 412)) throw error;
        await queryClient.fetchQuery(query);
        setIsComparing(true);
      }
    },
  });

  // Typing has been undone, or the file has come to say the same.
  const isMoot = edit !== undefined && edit.text === stored?.text && !saving.isPending;
  const isUnsaved = edit !== undefined && !isMoot;
  useEffect(() => {
    if (isMoot) writeEdit(workspaceId, path, undefined);
    else markUnsaved(workspaceId, path, isUnsaved);
  }, [workspaceId, path, isMoot, isUnsaved]);
  if (isComparing && !isUnsaved) setIsComparing(false);

  return {
    text: edit?.text ?? stored?.text ?? "",
    isUnsaved,
    isOutdated: isUnsaved && edit.etag !== file.etag && !saving.isPending,
    isComparing,
    setIsComparing,
    isSaving: saving.isPending,
    hasSaved: saving.isSuccess && saving.data === file.etag,
    error: saving.error,
    change(text: string) {
      const base = edit ?? stored;
      if (base) writeEdit(workspaceId, path, { text, format: base.format, etag: base.etag });
    },
    save: () => isUnsaved && !saving.isPending && saving.mutate({ mine: edit, over: edit.etag }),
    /** Replaces the version that is now known, and no later one. */
    keepMine: () => edit && saving.mutate({ mine: edit, over: file.etag }),
    discard() {
      saving.reset();
      writeEdit(workspaceId, path, undefined);
      toast("Your changes were dropped", { label: "Undo", run: () => writeEdit(workspaceId, path, edit) });
    },
  };
}

export type Editing = ReturnType<typeof useEditing>;
