import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { useMe } from "@/features/users/useMe";
import { SettingsRow, SettingsSection } from "@/ui";
import { Loaded } from "@/ui/forms";
import { ChoiceMatrix } from "./ChoiceMatrix";
import { Deliveries } from "./Deliveries";
import { PushSection } from "./PushSection";
import { choicesQuery, deliveriesQuery } from "./queries";
import { TestButton } from "./TestButton";
import { Webhooks } from "./Webhooks";

export default function NotificationSettings() {
  const deliveries = useQuery(deliveriesQuery);
  return (
    <Loaded query={useQuery(choicesQuery)}>
      {(saved) => (
        <>
          <ChoiceMatrix saved={saved} />
          <PushSection />
          <Email hasMail={saved.has_mail} />
          <Webhooks />
          <SettingsSection
            title="Recent deliveries"
            description="One that fails is tried again, later each time."
          >
            <Loaded query={deliveries}>
              {(items) => <Deliveries label="Recent deliveries" items={items} />}
            </Loaded>
          </SettingsSection>
        </>
      )}
    </Loaded>
  );
}

function Email({ hasMail }: { hasMail: boolean }) {
  const { email, role } = useMe();
  const remedy =
    role === "admin" ? <Link href="/settings/mail">Set up mail</Link> : "An admin can set it up.";
  return (
    <SettingsSection title="Email" description={!hasMail && <>This server cannot send mail yet. {remedy}</>}>
      {hasMail && (
        <SettingsRow label="Your address" description={email}>
          <TestButton channel="email" />
        </SettingsRow>
      )}
    </SettingsSection>
  );
}
