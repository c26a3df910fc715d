import { RefreshCw } from "lucide-react";
import type { Schemas } from "@/api";
import { formatCount, formatNumber } from "@/lib/format";
import { Banner, Progress, Stack } from "@/ui";

/** How a rescan is going. One that this person has just asked for is also said to have ended. */
export function Scan({ status, wasAsked }: { status: Schemas["ScanStatus"]; wasAsked: boolean }) {
  const { state, done, total, last_error } = status;
  const chats = formatCount(total, "chat");
  if (state === "failed") {
    return (
      <Banner tone="danger" title="The last count failed." details={last_error ?? undefined}>
        Your badges are kept, but may be behind. Rescan to try again.
      </Banner>
    );
  }
  if (state === "idle") return wasAsked && <Banner tone="ok">Counted {chats} again.</Banner>;
  return (
    <Stack gap={8}>
      <Banner icon={RefreshCw}>
        Counting your history again: {formatNumber(done)} of {chats}.
      </Banner>
      <Progress label="Chats counted" value={total > 0 ? done / total : 0} />
    </Stack>
  );
}
