import { FileCode, LogIn, MessageSquare, Pencil, Settings, Shapes } from "lucide-react";
import { start } from "@/app/start";
import { type AppRoute, type Destination, Shell } from "@/shell";
import { Avatar, Row } from "@/ui";

const routes: AppRoute[] = [
  { path: "/", load: () => import("./ControlsPage") },
  { path: "/markdown", load: () => import("./MarkdownPage") },
  { path: "/code", load: () => import("./CodePage") },
  { path: "/settings/:slug?", load: () => import("./SettingsPage") },
  { path: "/playground", load: () => import("./PlaygroundPage"), frame: "focused" },
  { path: "/bare", load: () => import("./BareFormPage"), frame: "bare" },
];

const destinations: Destination[] = [
  { href: "/", label: "Controls", icon: Shapes },
  { href: "/markdown", label: "Markdown", icon: MessageSquare },
  { href: "/code", label: "Code", icon: FileCode, hint: "3" },
  { href: "/settings", label: "Settings", icon: Settings },
  { href: "/playground", label: "Playground", icon: Pencil, only: "desk" },
  { href: "/bare", label: "Bare page", icon: LogIn, only: "desk" },
];

const person = (
  <Row style={{ padding: "var(--space-4)" }}>
    <Avatar name="Ana Neves" />
    Ana Neves
  </Row>
);

start(<Shell routes={routes} destinations={destinations} sidebarFooter={person} />);
