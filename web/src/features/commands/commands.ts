import { api, queryClient, type Schemas, unwrap } from "@/api";
import { newId } from "@/lib/ids";

export const looksLikeCommand = (text: string) => /^\/[a-z]*(\s|$)/i.test(text);

/** Runs the line if the server has such a command. Otherwise it is an ordinary message, and nothing is returned. */
export async function tryCommand(
  text: string,
  sessionId?: string,
): Promise<Schemas["CommandOutcome"] | undefined> {
  if (!looksLikeCommand(text)) return undefined;
  const { items } = await queryClient.ensureQueryData({
    queryKey: ["commands"],
    queryFn: () => unwrap(api.GET("/api/v1/commands")),
    retry: false,
  });
  const typed = text.slice(1).split(/\s/)[0]?.toLowerCase();
  if (!items.some(({ name }) => name === typed)) return undefined;
  const params = { header: { "Idempotency-Key": newId() } };
  return unwrap(api.POST("/api/v1/commands", { params, body: { text, session_id: sessionId } }));
}
