import { useMutation } from "@tanstack/react-query";
import { BellRing } from "lucide-react";
import { messageOf } from "@/api";
import { readStored, writeStored } from "@/lib/storage";
import { Banner, Button, toast } from "@/ui";
import { offer } from "./presence";
import { obstacleToPush, turnPushOn } from "./push";

const keyOf = (userId: string) => `push-offered:${userId}`;

/** For someone who has decided by themselves. */
export function neverOfferPush(userId: string): void {
  writeStored(keyOf(userId), true);
  offer.set(null);
}

/** Once for each person and browser, at a moment when they have something to wait for. */
export function offerPush(userId: string): void {
  if (obstacleToPush() || readStored(keyOf(userId), (value) => value === true)) return;
  neverOfferPush(userId);
  offer.set(<PushOffer />);
}

function PushOffer() {
  const turnOn = useMutation({
    mutationFn: turnPushOn,
    onSuccess() {
      offer.set(null);
      toast("Push is on for this device");
    },
  });
  const action = (
    <Button size="small" busy={turnOn.isPending} onClick={() => turnOn.mutate()}>
      Turn on push
    </Button>
  );
  return (
    <Banner
      bar
      tone={turnOn.error ? "danger" : "accent"}
      icon={BellRing}
      action={!obstacleToPush() && action}
      onDismiss={() => offer.set(null)}
    >
      {turnOn.error ? messageOf(turnOn.error) : "Hear on this device when the agent needs you."}
    </Banner>
  );
}
