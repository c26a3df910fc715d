import { api, queryClient, type Schemas, unwrap } from "@/api";
import { newId } from "@/lib/ids";
import { confirm } from "@/ui";

export const looksLikeCommand = (text: string) => /^\/[a-z]*(\s|$)/i.test(text);

/**
 * Runs the line if the server has such a command, after asking if it has a warning.
 * Otherwise it is an ordinary message, and nothing is returned.
 */
export async function tryCommand(
  text: string,
  sessionId?: string,
): Promise<Schemas["CommandOutcome"] | "declined" | undefined> {
  if (!looksLikeCommand(text)) return undefined;
  const { items } = await queryClient.ensureQueryData({
    queryKey: ["commands"],
    queryFn: () => unwrap(api.GET("/api/v1/commands")),
    retry: false,
  });
  const typed = text.slice(1).split(/\s/)[0]?.toLowerCase();
  const command = items.find(({ name }) => name === typed);
  if (!command) return undefined;
  // Outside a chat the server refuses such a command, so there is nothing to ask.
  if (command.warning && (sessionId || !command.needs_session)) {
    const action = `Run /${command.name}`;
    if (!(await confirm({ title: `${action}?`, message: command.warning, action, danger: true })))
      return "declined";
  }
  const params = { header: { "Idempotency-Key": newId() } };
  return unwrap(api.POST("/api/v1/commands", { params, body: { text, session_id: sessionId } }));
}
