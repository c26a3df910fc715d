import type { Schemas } from "@/api";

export type Channel = Schemas["Channel"];
export type Kind = Schemas["NotificationKind"];

export const CHANNEL_LABELS: Record<Channel, string> = {
  app: "In app",
  push: "Push",
  email: "Email",
  webhook: "Webhook",
};

export const CHANNELS = Object.entries(CHANNEL_LABELS).map(([channel, label]) => ({
  channel: channel as Channel,
  label,
}));

export const KIND_LABELS: Record<Kind, string> = {
  approval: "The agent needs an approval",
  question: "The agent asks a question",
  review: "A task is ready for review",
  reviewed: "Your task is accepted or sent back",
  mention: "Someone mentions you",
  schedule_finished: "A schedule has a result",
  schedule_failed: "A schedule fails",
  budget: "A budget is running out",
  test: "A test",
};
