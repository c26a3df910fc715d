import {
  Archive,
  Check,
  ChevronDown,
  Copy,
  Ellipsis,
  Inbox,
  Mic,
  Pencil,
  Plus,
  Search,
  Trash,
  X,
} from "lucide-react";
import { useState } from "react";
import { Page } from "@/shell";
import * as ui from "@/ui";

const MODELS = [
  { value: "sonnet", label: "Claude Sonnet", group: "Anthropic", hint: "200k" },
  { value: "haiku", label: "Claude Haiku", group: "Anthropic", hint: "200k" },
  { value: "gpt", label: "GPT-4.1", group: "OpenAI", hint: "1M", description: "The team's default" },
  { value: "qwen", label: "Qwen3 Coder", group: "Ollama", hint: "32k" },
];

const TABS = [
  { value: "changes", label: "Changes", count: 2 },
  { value: "files", label: "Files" },
  { value: "details", label: "Details" },
];

export default function ControlsPage() {
  return (
    <Page title="Controls" actions={<ChatMenu />}>
      <ui.SettingsSection title="Buttons and overlays">
        <Overlays />
      </ui.SettingsSection>
      <ui.SettingsSection title="Fields">
        <Fields />
      </ui.SettingsSection>
      <ui.SettingsSection title="Status">
        <Status />
      </ui.SettingsSection>
    </Page>
  );
}

function ChatMenu() {
  async function remove() {
    const question = { title: "Delete this chat?", message: "Its messages go for good. Its files stay." };
    if (await ui.confirm({ ...question, action: "Delete chat", danger: true })) ui.toast("Chat deleted");
  }
  const undo = { label: "Undo", run: () => ui.toast("Chat restored") };
  return (
    <ui.Menu
      label="Chat actions"
      placement="bottom-end"
      trigger={<ui.IconButton icon={Ellipsis} label="Chat actions" />}
    >
      <ui.MenuItem icon={Pencil} disabled onSelect={() => ui.toast("Renamed")}>
        Rename
      </ui.MenuItem>
      <ui.MenuItem icon={Copy} onSelect={() => ui.toast("Chat duplicated")}>
        Duplicate
      </ui.MenuItem>
      <ui.MenuItem icon={Archive} hint="E" onSelect={() => ui.toast("Chat archived", undo)}>
        Archive
      </ui.MenuItem>
      <ui.MenuSeparator />
      <ui.MenuItem icon={Trash} danger onSelect={remove}>
        Delete
      </ui.MenuItem>
    </ui.Menu>
  );
}

function Overlays() {
  const [model, setModel] = useState("gpt");
  const [isCreating, setIsCreating] = useState(false);
  const [name, setName] = useState("");
  const close = () => setIsCreating(false);
  return (
    <ui.Row>
      <ui.Button variant="primary" icon={Plus} onClick={() => setIsCreating(true)}>
        New project
      </ui.Button>
      <ui.Button>Secondary</ui.Button>
      <ui.Button variant="danger">Danger</ui.Button>
      <ui.Button busy>Saving</ui.Button>
      <ui.Button disabled>Disabled</ui.Button>
      <ui.Picker
        label="Model"
        searchLabel="Search models"
        options={MODELS}
        value={model}
        onChange={setModel}
        trigger={
          <ui.Button variant="ghost">
            {MODELS.find(({ value }) => value === model)?.label}
            <ChevronDown />
          </ui.Button>
        }
      />
      <ui.IconButton icon={Mic} label="Dictate" aria-pressed />
      <ui.CopyButton text="copied from the gallery" />
      {isCreating && (
        <ui.Dialog
          title="New project"
          description="Its members will see all of its chats and files."
          onClose={close}
          onSubmit={() => {
            close();
            ui.toast(`Created ${name}`);
          }}
          actions={
            <>
              <ui.Button onClick={close}>Cancel</ui.Button>
              <ui.Button type="submit" variant="primary">
                Create
              </ui.Button>
            </>
          }
        >
          <ui.TextField
            label="Name"
            required
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
          <ui.Field label="Default model">
            {(control) => (
              <ui.Picker
                label="Default model"
                options={MODELS}
                value={model}
                onChange={setModel}
                trigger={
                  <ui.SelectButton {...control}>
                    {MODELS.find(({ value }) => value === model)?.label}
                  </ui.SelectButton>
                }
              />
            )}
          </ui.Field>
        </ui.Dialog>
      )}
    </ui.Row>
  );
}

function Fields() {
  const [isOn, setIsOn] = useState(true);
  const [tab, setTab] = useState("changes");
  return (
    <ui.Stack>
      <ui.TextField label="Search" hideLabel icon={Search} placeholder="Search chats" />
      <ui.TextField label="Email" defaultValue="ana@" error="Enter an address such as name@example.com." />
      <ui.TextArea label="Instructions" hint="The agent reads these before every turn." />
      <ui.Row gap={24}>
        <ui.Switch label="Generate titles" checked={isOn} onChange={setIsOn} />
        <ui.Checkbox label="Hide archived" checked={isOn} onChange={setIsOn} />
      </ui.Row>
      <ui.Tabs label="Panel" tabs={TABS} value={tab} onChange={setTab}>
        <ui.EmptyState icon={Inbox} title={`No ${tab} yet`} action={<ui.Button>Start a chat</ui.Button>}>
          They appear here as the agent works.
        </ui.EmptyState>
      </ui.Tabs>
    </ui.Stack>
  );
}

function Status() {
  const [chosen, setChosen] = useState<ui.ProjectColor>("teal");
  return (
    <ui.Stack gap={12}>
      <ui.Row>
        {ui.PROJECT_COLORS.map((color) => (
          <ui.FilterChip
            key={color}
            pressed={color === chosen}
            leading={<ui.ColorDot color={color} />}
            onClick={() => setChosen(color)}
          >
            {color}
          </ui.FilterChip>
        ))}
      </ui.Row>
      <ui.Row>
        <ui.Chip remove={{ label: "Remove notes.md", run: () => ui.toast("Removed") }}>notes.md</ui.Chip>
        <ui.Chip tone="accent">Queued</ui.Chip>
        <ui.Chip tone="ok" icon={Check}>
          Passed
        </ui.Chip>
        <ui.Chip tone="warn">Needs you</ui.Chip>
        <ui.Chip tone="danger" icon={X}>
          Failed
        </ui.Chip>
        <ui.Kbd>Esc</ui.Kbd>
        <ui.Spinner label="Running" />
        <ui.ProgressRing label="Context used" value={0.62} />
      </ui.Row>
      <ui.Banner>Archived chats stay searchable.</ui.Banner>
      <ui.Banner tone="warn" onDismiss={() => ui.toast("Dismissed")}>
        Ben changed this file while you were editing it.
      </ui.Banner>
      <ui.Banner
        tone="danger"
        title="The model did not answer."
        details="503 Service Unavailable"
        action={<ui.Button size="small">Retry</ui.Button>}
      >
        Your message was kept.
      </ui.Banner>
      <ui.Progress label="Uploading" value={0.4} />
      <ui.SkeletonLines />
    </ui.Stack>
  );
}
