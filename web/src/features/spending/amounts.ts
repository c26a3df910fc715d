import type { Schemas } from "@/api";
import { formatCost, formatCount, formatTokens } from "@/lib/format";

export type Spent = Schemas["Spent"];
export type Measure = "cost" | "tokens";

export const tokensOf = (spent: Spent) => spent.input_tokens + spent.output_tokens;
export const amountOf = (spent: Spent, measure: Measure) =>
  measure === "cost" ? (spent.cost ?? 0) : tokensOf(spent);
/** For a scale, where whole dollars need no cents. */
export const formatAmount = (amount: number, measure: Measure) =>
  measure === "cost" ? formatCost(amount).replace(/\.00$/, "") : formatTokens(amount);

/** A price that is not known is never shown as nothing. */
export function describeCost({ cost, unpriced_calls }: Pick<Spent, "cost" | "unpriced_calls">): string {
  if (unpriced_calls === 0) return formatCost(cost ?? 0);
  return cost == null ? "Unknown" : `${formatCost(cost)} + unknown`;
}

export const describeUnpriced = (calls: number) => `${formatCount(calls, "call has", "calls have")} no price`;

/** The top of a chart's scale: a round number whose half is round too. */
export function scaleTop(highest: number): number {
  if (highest <= 0) return 0;
  const unit = 10 ** Math.floor(Math.log10(highest));
  return unit * ([1, 1.2, 1.6, 2, 3, 4, 6, 8].find((step) => step * unit >= highest) ?? 10);
}
