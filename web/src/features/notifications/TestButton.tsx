import { Send } from "lucide-react";
import { api } from "@/api";
import { attempt } from "@/shell";
import { Button, IconButton, toast } from "@/ui";
import { useChange } from "@/ui/forms";
import type { Channel } from "./wording";

interface TestButtonProps {
  channel: Channel;
  /** One webhook or device, in whose row it stands. */
  target?: { id: string; name: string };
}

export function TestButton({ channel, target }: TestButtonProps) {
  const send = useChange(["notifications"], () =>
    attempt("The test was not sent.", async () => {
      await api.POST("/api/v1/notifications/test", { body: { channel, target_id: target?.id } });
      toast("The test is on its way");
    }),
  );
  const button = { icon: Send, busy: send.isPending, onClick: () => send.mutate() };
  if (target)
    return <IconButton label="Send a test" aria-label={`Send a test to ${target.name}`} {...button} />;
  return <Button {...button}>Send a test</Button>;
}
