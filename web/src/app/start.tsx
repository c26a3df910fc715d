import "@/styles/tokens.css";
import "@/styles/base.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { type ReactNode, StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { queryClient } from "@/api/queryClient";
import { followSystemTheme } from "@/lib/theme";
import { appUrl, basePath } from "@/lib/urls";
import { FailedPage } from "@/shell/fallbacks";
import { followVisualViewport } from "@/shell/viewport";
import { ConfirmHost, ErrorBoundary, ToastHost } from "@/ui";

/** Mounts an app with all that its screens take for granted. */
export function start(app: ReactNode): void {
  const root = document.getElementById("root");
  if (!root) throw new Error("The page has no #root element.");
  followSystemTheme();
  followVisualViewport();
  createRoot(root).render(
    <StrictMode>
      <QueryClientProvider client={queryClient}>
        <Router base={basePath()}>
          <ErrorBoundary fallback={(error) => <FailedPage error={error} />}>
            {app}
            <ConfirmHost />
            <ToastHost />
          </ErrorBoundary>
        </Router>
      </QueryClientProvider>
    </StrictMode>,
  );
  if (import.meta.env.PROD) addEventListener("load", installServiceWorker);
}

function installServiceWorker() {
  // Plain-http origins have none, and the app works without it.
  navigator.serviceWorker?.register(appUrl("sw.js")).catch(console.error);
}
