import { useQuery } from "@tanstack/react-query";
import { useParams } from "wouter";
import { ApiError } from "@/api";
import { ChatScreen } from "@/features/chat/ChatPage";
import { FailedPage, LoadingPage, NotFoundPage } from "@/shell";
import { runQuery } from "./queries";

/** A run of a schedule, which is a chat like any other. */
export default function RunPage() {
  const { run } = useParams<{ run: string }>();
  const { data, error, refetch } = useQuery(runQuery(run));
  if (data) return <ChatScreen key={data.session_id} id={data.session_id} />;
  if (error instanceof ApiError && error.status === 400) return <NotFoundPage />;
  return error ? <FailedPage error={error} onRetry={refetch} /> : <LoadingPage />;
}
