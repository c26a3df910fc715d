export { FailedPage, LoadingPage, NotFoundPage } from "./fallbacks";
export { type Destination, NavLink } from "./Navigation";
export { BarePage, Page, PageColumn } from "./Page";
export { type Section, SettingsLayout } from "./SettingsLayout";
export { type AppRoute, Shell } from "./Shell";
export { SidePanel } from "./SidePanel";
