import { useMutation, useQuery } from "@tanstack/react-query";
import { useRef } from "react";
import { useSearchParams } from "wouter";
import { api, messageOf, unwrap } from "@/api";
import { Markdown } from "@/markdown/Markdown";
import { Banner, Button, ButtonLink, Card, Row, Spinner, Stack } from "@/ui";
import styles from "./auth.module.css";
import { SetupStep } from "./SetupStep";

const GREETING = "Hello! In a sentence or two, what can you do for my team?";

async function outcomeOf(runId: string, signal: AbortSignal) {
  const at = (id: string) => ({ params: { path: { id } }, signal });
  // This stream ends when the run does.
  await api.GET("/api/v1/runs/{id}/events", { ...at(runId), parseAs: "text" });
  const run = await unwrap(api.GET("/api/v1/runs/{id}", at(runId)));
  const { items } = await unwrap(api.GET("/api/v1/sessions/{id}/messages", at(run.session_id)));
  const said = items.findLast(({ role, run_id, text }) => role === "assistant" && run_id === runId && text);
  const reply = run.status === "succeeded" ? said?.text : undefined;
  return { chatId: run.session_id, reply, failure: reply ? undefined : (run.error ?? "It sent no text.") };
}

/** The run's id is in the address, so that a reload shows the same reply and asks for no other. */
export function FirstReply({ modelName, onChangeModel }: { modelName: string; onChangeModel(): void }) {
  const [search, setSearch] = useSearchParams();
  const runId = search.get("run") ?? "";
  const outcome = useQuery({
    queryKey: ["first-reply", runId],
    queryFn: ({ signal }) => outcomeOf(runId, signal),
    enabled: runId !== "",
  });
  const chatId = useRef<string>(undefined);
  const send = useMutation({
    async mutationFn() {
      chatId.current ??=
        outcome.data?.chatId ?? (await unwrap(api.POST("/api/v1/sessions", { body: {} }))).id;
      const params = { path: { id: chatId.current } };
      return unwrap(api.POST("/api/v1/sessions/{id}/messages", { params, body: { text: GREETING } }));
    },
    onSuccess: ({ run_id }) => setSearch({ run: run_id }, { replace: true }),
  });

  const isWaiting = send.isPending || outcome.isLoading;
  const reply = outcome.data?.reply;
  const error = send.error ?? outcome.error;
  const failure = isWaiting ? undefined : error ? messageOf(error) : outcome.data?.failure;

  return (
    <SetupStep
      step="First reply"
      title={reply ? "Stoa is ready" : "Try the model"}
      description={
        reply ? "The model answers. Bring in your team next." : `Send one message to ${modelName}.`
      }
    >
      <Stack>
        <Card className={styles.exchange}>
          <p className={styles.greeting}>{GREETING}</p>
          <div role="status">
            {isWaiting && (
              <Row>
                <Spinner /> Waiting for the reply…
              </Row>
            )}
            {reply && <Markdown text={reply} />}
          </div>
        </Card>
        {failure && (
          <Banner tone="danger" title="The model did not answer.">
            {failure}
          </Banner>
        )}
        {reply ? (
          <Stack gap={8}>
            <ButtonLink href="/" variant="primary">
              Start chatting
            </ButtonLink>
            <ButtonLink href="/settings/people">Add people</ButtonLink>
          </Stack>
        ) : (
          <Stack gap={8}>
            <Button variant="primary" busy={isWaiting} onClick={() => send.mutate()}>
              {failure ? "Send again" : "Send"}
            </Button>
            <Button onClick={onChangeModel}>Use another model or key</Button>
          </Stack>
        )}
      </Stack>
    </SetupStep>
  );
}
