import type { AppRoute, Destination } from "@/shell";

/** Every screen, one line each. The first match wins. */
export const routes: AppRoute[] = [];

/** The sidebar's links and a phone's tabs, in order. */
export const destinations: Destination[] = [];
