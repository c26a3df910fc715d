/** By a run's `error_code`: whether a retry can help, and what else can. */
export const MODEL_ADVICE: Record<string, string | undefined> = {
  model_unavailable: "A retry in a moment may work, or you can choose another model below.",
  model_refused:
    "A retry alone will not help, so fix what the provider reports or choose another model below.",
  context_overflow:
    "A retry alone will not help, so choose a model with a larger window or start a new chat.",
};
