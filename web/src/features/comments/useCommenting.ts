import { useEffect, useState } from "react";
import { readDraft, writeDraft } from "@/lib/drafts";

/** Whether the composer writes a comment. A half-written one must not come back as a message to the agent. */
export function useCommenting(draftKey: string): [boolean, (isCommenting: boolean) => void] {
  const key = `${draftKey}:is-comment`;
  const [isCommenting, setIsCommenting] = useState(() => Boolean(readDraft(key) && readDraft(draftKey)));
  useEffect(() => writeDraft(key, isCommenting ? "yes" : ""), [key, isCommenting]);
  return [isCommenting, setIsCommenting];
}
