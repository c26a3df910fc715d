import { useQuery } from "@tanstack/react-query";
import { useMe } from "@/features/users/useMe";
import { SettingsRow, SettingsSection, Stack, Switch, Time } from "@/ui";
import { FormError, Loaded, useChange } from "@/ui/forms";
import { neverOfferPush } from "./PushOffer";
import { obstacleToPush, ownEndpoint, removeDevice, turnPushOn } from "./push";
import { devicesQuery } from "./queries";
import { Targets } from "./Targets";

const LABEL = "Push on this device";

export function PushSection() {
  const me = useMe();
  const devices = useQuery(devicesQuery);
  const endpoint = useQuery({ queryKey: ["devices", "own"], queryFn: ownEndpoint, staleTime: 0 }).data;
  const own = devices.data?.find((device) => device.endpoint === endpoint);
  const turnOn = useChange(["devices"], turnPushOn);
  const remove = useChange(["devices"], removeDevice);
  const obstacle = obstacleToPush();
  const isOn = turnOn.isPending || (own !== undefined && !(remove.isPending && remove.variables === own));

  function toggle() {
    if (turnOn.isPending || remove.isPending) return;
    neverOfferPush(me.id);
    turnOn.reset();
    remove.reset();
    if (own) remove.mutate(own);
    else turnOn.mutate();
  }

  return (
    <SettingsSection title="Push" description="It reaches a phone or a computer even while Stoa is closed.">
      <Loaded query={devices}>
        {(items) => (
          <Stack gap={12}>
            <SettingsRow label={LABEL} description={obstacle ?? "Signing out turns it off."}>
              <Switch
                label={LABEL}
                hideLabel
                checked={isOn}
                disabled={Boolean(obstacle) && !own}
                onChange={toggle}
              />
            </SettingsRow>
            <FormError error={turnOn.error ?? remove.error} />
            <Targets
              label="Devices"
              channel="push"
              items={items}
              detailOf={(device) => (
                <>
                  {device === own && "This device · "}Since <Time value={device.created_at} format="date" />
                </>
              )}
              onRemove={(device) => remove.mutate(device)}
            />
          </Stack>
        )}
      </Loaded>
    </SettingsSection>
  );
}
