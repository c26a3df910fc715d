import { CircleAlert, CircleCheck, CircleDashed, CircleOff } from "lucide-react";
import { useState } from "react";
import { formatCount } from "@/lib/format";
import { Chip } from "@/ui";
import { useChange } from "@/ui/forms";
import { isOffered } from "./filter";
import { changeServer, type McpServer } from "./queries";

export const targetOf = ({ transport }: McpServer) =>
  transport.type === "http" ? transport.url : transport.command;

export function StatusChip({ server: { enabled, status, tools, filter } }: { server: McpServer }) {
  if (!enabled) return <Chip icon={CircleOff}>Off</Chip>;
  if (status === "checking")
    return (
      <Chip tone="accent" icon={CircleDashed}>
        Checking
      </Chip>
    );
  if (status === "failed")
    return (
      <Chip tone="danger" icon={CircleAlert}>
        Failed
      </Chip>
    );
  const offered = tools.filter(({ name }) => isOffered(filter, name)).length;
  return (
    <Chip tone="ok" icon={CircleCheck}>
      Ready · {offered < tools.length && `${offered} of `}
      {formatCount(tools.length, "tool")}
    </Chip>
  );
}

/** The props of a server's switch, which moves at once, and why it moved back if it did. */
export function useEnabling(server: McpServer) {
  const change = useChange(["mcp-servers"], (enabled: boolean) => changeServer(server.id, { enabled }));
  const [draft, setDraft] = useState<boolean>();
  function onChange(isOn: boolean) {
    setDraft(isOn);
    change.mutate(isOn, { onSettled: () => setDraft(undefined) });
  }
  return { control: { checked: draft ?? server.enabled, onChange }, error: change.error };
}
