import { api, queryClient, type Schemas, unwrap } from "@/api";
import { newId } from "@/lib/ids";
import { confirm } from "@/ui";

type Outcome = Schemas["CommandOutcome"];

export const looksLikeCommand = (text: string) => /^\/[\w-]*(\s|$|&&)/.test(text);

/** The names in `/a && /b`. One inside quotes counts too, which at worst asks a needless question. */
export const namesIn = (text: string) =>
  [...text.matchAll(/(?:^|&&)\s*\/([\w-]+)(?=\s|$|&&)/g)].map(([, name = ""]) => name.toLowerCase());

/** Makes a chat for a command, and keeps it only if the command starts a run there. */
export type InNewChat = (run: (sessionId: string) => Promise<Outcome>) => Promise<Outcome>;

/**
 * Runs a line that looks like a command, after asking if any link of it has a warning. The server
 * gives one that it does not know to the agent. For an ordinary message nothing is returned.
 */
export async function tryCommand(
  text: string,
  sessionId?: string,
  inNewChat?: InNewChat,
): Promise<Outcome | "declined" | undefined> {
  const names = looksLikeCommand(text) ? namesIn(text) : [];
  if (names.length === 0) return undefined;
  const { items } = await queryClient.ensureQueryData({
    queryKey: ["commands"],
    queryFn: () => unwrap(api.GET("/api/v1/commands")),
    retry: false,
  });
  // The rest are skills, tools or mere words, which differ from chat to chat.
  const fixed = names.map((typed) => items.find(({ name, kind }) => name === typed && kind === "command"));
  const warned = fixed.find((command) => command?.warning);
  // Outside a chat there is nothing to lose, so there is nothing to ask.
  if (warned?.warning && (sessionId || !warned.needs_session)) {
    const action = `Run /${warned.name}`;
    if (!(await confirm({ title: `${action}?`, message: warned.warning, action, danger: true })))
      return "declined";
  }
  const params = { header: { "Idempotency-Key": newId() } };
  const run = (session_id?: string) =>
    unwrap(api.POST("/api/v1/commands", { params, body: { text, session_id } }));
  const startsWork = fixed.some((command) => !command || command.name === "goal");
  return inNewChat && startsWork && fixed[0]?.needs_session !== false ? inNewChat(run) : run(sessionId);
}
