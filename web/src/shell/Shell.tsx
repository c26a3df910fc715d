import { type ComponentType, type ReactNode, useEffect } from "react";
import { matchRoute, Route, useLocation, useRouter } from "wouter";
import { useIsPhone } from "@/lib/media";
import { useLoaded } from "@/lib/useLoaded";
import { Button, ErrorBoundary } from "@/ui";
import { FailedPage, LoadingPage, NotFoundPage } from "./fallbacks";
import { type Destination, Sidebar, TabBar } from "./Navigation";
import { Notices } from "./Page";
import styles from "./Shell.module.css";

export interface AppRoute {
  /** A pattern such as `/t/:id`; the screen reads its parts with `useParams`. */
  path: string;
  /** Imports the module whose default export is the screen. Routes with the same function share its state. */
  load(): Promise<{ default: ComponentType }>;
  /** `focused` hides a phone's tabs, as in a chat. `bare` has no navigation at all, as when signing in. */
  frame?: "focused" | "bare";
}

interface ShellProps {
  routes: readonly AppRoute[];
  destinations: readonly Destination[];
  /** Fills the sidebar below the destinations. A phone has no sidebar. */
  sidebar?: ReactNode;
  sidebarFooter?: ReactNode;
  /** `Banner`s with `bar`, shown below the header of every page. */
  notices?: ReactNode;
}

export function Shell({ routes, destinations, sidebar, sidebarFooter, notices }: ShellProps) {
  const [location] = useLocation();
  const { parser } = useRouter();
  const isPhone = useIsPhone();
  const route = routes.find(({ path }) => matchRoute(parser, path, location)[0]);

  useEffect(refuseStrayDrops, []);

  return (
    <div className={styles.shell}>
      {!isPhone && route?.frame !== "bare" && (
        <Sidebar destinations={destinations} footer={sidebarFooter} skip={<SkipButton />}>
          {sidebar}
        </Sidebar>
      )}
      <div className={styles.screen}>
        <Notices value={notices}>
          <ErrorBoundary resetKey={location} fallback={(error) => <FailedPage error={error} />}>
            {route ? <Screen route={route} /> : <NotFoundPage />}
          </ErrorBoundary>
        </Notices>
      </div>
      {isPhone && !route?.frame && <TabBar destinations={destinations} />}
    </div>
  );
}

function Screen({ route }: { route: AppRoute }) {
  const { value: module, error } = useLoaded(route.load);
  if (error) return <FailedPage error={error} />;
  if (!module) return route.frame === "bare" ? null : <LoadingPage />;
  return <Route path={route.path} component={module.default} />;
}

/** A button, since under `<base>` a link to "#main" would lead to the home page. */
function SkipButton() {
  return (
    <Button
      className={styles.skip}
      onClick={() => document.querySelector<HTMLElement>("main:not([inert] *)")?.focus()}
    >
      Skip to content
    </Button>
  );
}

/** A file dropped beside its target would otherwise replace the app. */
function refuseStrayDrops() {
  const refuse = (event: DragEvent) => {
    if (event.defaultPrevented || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.dataTransfer.dropEffect = "none";
  };
  window.addEventListener("dragover", refuse);
  return () => window.removeEventListener("dragover", refuse);
}
