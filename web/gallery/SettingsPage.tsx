import { Ellipsis, Monitor, Moon, Plus, SlidersHorizontal, Sun, Users } from "lucide-react";
import { useState } from "react";
import { useParams } from "wouter";
import { setTheme, useTheme } from "@/lib/theme";
import { type Section, SettingsLayout } from "@/shell";
import * as ui from "@/ui";

const THEMES = [
  { value: "system", label: "System", icon: Monitor },
  { value: "light", label: "Light", icon: Sun },
  { value: "dark", label: "Dark", icon: Moon },
] as const;

const PEOPLE = [
  { name: "Ana Neves", role: "Admin", chats: 128, seen: Date.now() - 300_000 },
  { name: "Ben Eriksen", role: "Member", chats: 7, seen: Date.now() - 400_000_000 },
];

const COLUMNS: ui.Column<(typeof PEOPLE)[number]>[] = [
  {
    header: "Name",
    cell: ({ name }) => (
      <ui.Row>
        <ui.Avatar name={name} />
        {name}
      </ui.Row>
    ),
  },
  { header: "Role", cell: ({ role }) => <ui.Chip>{role}</ui.Chip> },
  { header: "Last seen", cell: ({ seen }) => <ui.Time value={seen} format="ago" /> },
  { header: "Chats", kind: "number", cell: ({ chats }) => chats },
  {
    header: "Actions",
    kind: "actions",
    cell: ({ name }) => <ui.IconButton icon={Ellipsis} label={`Manage ${name}`} />,
  },
];

function General() {
  const [sounds, setSounds] = useState(false);
  return (
    <ui.SettingsSection title="Preferences" description="These follow you to every device.">
      <ui.SettingsRow label="Theme">
        <ui.Segmented label="Theme" options={THEMES} value={useTheme()} onChange={setTheme} />
      </ui.SettingsRow>
      <ui.SettingsRow label="Send key" description="The other one starts a new line.">
        <ui.Select label="Send key" hideLabel>
          <option>Enter</option>
          <option>Ctrl+Enter</option>
        </ui.Select>
      </ui.SettingsRow>
      <ui.SettingsRow label="Sounds" description="When a run needs you.">
        <ui.Switch label="Sounds" hideLabel checked={sounds} onChange={setSounds} />
      </ui.SettingsRow>
    </ui.SettingsSection>
  );
}

const people = (
  <ui.SettingsSection
    title="Team"
    description="Everyone who can sign in."
    action={<ui.Button icon={Plus}>Add</ui.Button>}
  >
    <ui.Table label="People" columns={COLUMNS} items={PEOPLE} keyOf={({ name }) => name} />
  </ui.SettingsSection>
);

const SECTIONS: Section[] = [
  { slug: "general", label: "General", icon: SlidersHorizontal, group: "You", content: <General /> },
  { slug: "people", label: "People", icon: Users, group: "Admin", content: people },
];

export default function SettingsPage() {
  return <SettingsLayout title="Settings" root="/settings" sections={SECTIONS} slug={useParams().slug} />;
}
