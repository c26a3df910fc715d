import { appUrl } from "@/lib/urls";
import type { ResolvePath } from "@/markdown/links";

/** Lets the agent's relative links and pictures lead to files of the chat's workspace, and nowhere else. */
export function pathResolver(workspaceId: string): ResolvePath {
  return (written, use) => {
    let path: string;
    try {
      path = decodeURIComponent(written.replace(/[?#].*/, ""));
    } catch {
      return undefined;
    }
    const parts = path.split("/").filter((part) => part && part !== ".");
    if (path.startsWith("/") || parts.length === 0 || parts.includes("..")) return undefined;
    return use === "link"
      ? `/files/${parts.map(encodeURIComponent).join("/")}?workspace=${workspaceId}`
      : appUrl(`api/v1/workspaces/${workspaceId}/content?path=${encodeURIComponent(parts.join("/"))}`);
  };
}
