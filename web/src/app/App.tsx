import { AccountMenu } from "@/features/auth/AccountMenu";
import { SignInGate } from "@/features/auth/SignInGate";
import { ConnectionBanner } from "@/features/events/ConnectionBanner";
import { Arrivals, OfferBar } from "@/features/notifications/presence";
import { ChatList } from "@/features/sessions/ChatList";
import { FailedRunBanner } from "@/features/sessions/FailedRunBanner";
import { DialogHost, FailedAttemptBanner, Shell } from "@/shell";
import { destinations, routes } from "./routes";
import { Shortcuts } from "./Shortcuts";

export function App() {
  return (
    <SignInGate>
      <Shell
        routes={routes}
        destinations={destinations}
        sidebar={<ChatList />}
        sidebarFooter={<AccountMenu />}
        notices={
          <>
            <ConnectionBanner />
            <FailedRunBanner />
            <FailedAttemptBanner />
            <OfferBar />
          </>
        }
      />
      <DialogHost />
      <Shortcuts />
      <Arrivals />
    </SignInGate>
  );
}
