import { Gauge } from "lucide-react";
import type { Schemas } from "@/api";
import { formatCost, formatTokens } from "@/lib/format";
import { useIsPhone } from "@/lib/media";
import { lazyPart } from "@/shell";
import { Button, Facts, IconButton, Popover, ProgressRing } from "@/ui";
import styles from "./Chat.module.css";
import { useAgent } from "./composer/agent";

const Compact = lazyPart(() => import("./Compact"));

const RING_FROM = 0.6;
const WARN_FROM = 0.85;

/** "1.28k tokens · $0.0048", or nothing if no model was called. */
export function describeUsage({ input_tokens, output_tokens, cost, estimated }: Schemas["Usage"]): string {
  const total = input_tokens + output_tokens;
  if (total === 0) return "";
  return `${estimated ? "about " : ""}${formatTokens(total)} tokens${cost == null ? "" : ` · ${formatCost(cost)}`}`;
}

interface UsageButtonProps {
  session: Schemas["Session"];
  /** Called once a summary has been asked for. Without it, none is offered. */
  onCompact?(): void;
}

/** What the chat has cost, and how full the model's window is. */
export function UsageButton({ session, onCompact }: UsageButtonProps) {
  const { usage, context_tokens: used } = session;
  const size = useAgent(session).model?.context_window;
  const isPhone = useIsPhone();
  const summary = describeUsage(usage);
  if (!summary) return null;

  const share = used && size ? used / size : 0;
  const percent = `${Math.round(share * 100)}%`;
  const ring = share >= RING_FROM && (
    <ProgressRing label="Context used" value={share} tone={share >= WARN_FROM ? "warn" : "accent"} />
  );
  const count = (tokens: number) => tokens.toLocaleString("en");
  const facts = {
    Context: used && (size ? `${count(used)} of ${count(size)} (${percent})` : count(used)),
    "Tokens in": count(usage.input_tokens),
    "From the cache": usage.cache_read_tokens && count(usage.cache_read_tokens),
    "Tokens out": count(usage.output_tokens),
    Cost: usage.cost == null ? "No price is set" : formatCost(usage.cost),
  };
  const words = [ring && percent, !isPhone && summary].filter(Boolean).join(" · ");
  const trigger = words ? (
    <Button variant="ghost" size="small" aria-label={`Usage: ${words}`}>
      {ring}
      {words}
    </Button>
  ) : (
    <IconButton icon={Gauge} label="Usage" />
  );
  return (
    <Popover label="Usage" placement="bottom-end" trigger={trigger}>
      {(close) => (
        <div className={styles.usage}>
          <Facts facts={facts} />
          {usage.estimated && <p>Some counts are estimates, since the provider gave none.</p>}
          {ring && (
            <p>
              Before the window is full, older messages are summarised for the model. You still see all of
              them.
            </p>
          )}
          {ring && onCompact && (
            <Compact
              sessionId={session.id}
              onStarted={() => {
                close();
                onCompact();
              }}
            />
          )}
        </div>
      )}
    </Popover>
  );
}
