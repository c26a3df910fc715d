import { useQuery } from "@tanstack/react-query";
import { CircleCheck, CircleOff, Hourglass, ShieldAlert, ShieldCheck, ShieldOff } from "lucide-react";
import { api, type Schemas, unwrap } from "@/api";
import { Banner, Chip, SettingsRow, SettingsSection, Stack, Table, Time } from "@/ui";
import { Loaded } from "@/ui/forms";

type Worker = Schemas["Worker"];

/** No event tells of these figures, and workers report about this often. */
const REFRESH_MS = 5000;

const SANDBOXES = {
  on: ["ok", ShieldCheck, "On"],
  off: ["warn", ShieldOff, "Off"],
  broken: ["danger", ShieldAlert, "Broken"],
} as const;

export default function WorkerSettings() {
  const workforce = useQuery({
    queryKey: ["workers"],
    queryFn: () => unwrap(api.GET("/api/v1/team/workers")),
    staleTime: 0,
    refetchInterval: REFRESH_MS,
  });
  return (
    <Loaded query={workforce}>
      {({ workers, queue }) => (
        <>
          <SettingsSection title="Workers" description="They carry out runs, schedules and deliveries.">
            <Stack gap={12}>
              {queue.workers === 0 && (
                <Banner tone="warn" title="No worker is running">
                  Messages are kept, and answered when one starts.
                </Banner>
              )}
              {workers.length > 0 && <Workers workers={workers} />}
              {notesOf(workers).map(([note, hosts]) => (
                <Banner key={note} tone="warn" title={`The sandbox on ${hosts}`}>
                  {note}.
                </Banner>
              ))}
            </Stack>
          </SettingsSection>
          <Queue queue={queue} />
        </>
      )}
    </Loaded>
  );
}

function Workers({ workers }: { workers: Worker[] }) {
  return (
    <Table
      label="Workers"
      items={workers}
      keyOf={({ id }) => id}
      columns={[
        { header: "Host", cell: ({ host }) => host },
        { header: "State", cell: (worker) => <State worker={worker} /> },
        { header: "Sandbox", cell: ({ sandbox }) => <Sandbox state={sandbox.state} /> },
        { header: "Version", cell: ({ version }) => version },
        { header: "Started", cell: ({ started_at }) => <Time value={started_at} format="ago" /> },
        {
          header: "Runs",
          kind: "number",
          cell: ({ runs, concurrency, is_alive }) => (is_alive ? `${runs} of ${concurrency}` : "None"),
        },
      ]}
    />
  );
}

function State({ worker }: { worker: Worker }) {
  const [tone, icon, word] = !worker.is_alive
    ? (["danger", CircleOff, "Lost"] as const)
    : worker.is_stopping
      ? (["warn", Hourglass, "Stopping"] as const)
      : (["ok", CircleCheck, "Alive"] as const);
  return (
    <Chip tone={tone} icon={icon}>
      {word}
    </Chip>
  );
}

function Sandbox({ state }: { state: Schemas["SandboxState"] }) {
  const [tone, icon, word] = SANDBOXES[state];
  return (
    <Chip tone={tone} icon={icon}>
      {word}
    </Chip>
  );
}

/** Each note once, with the hosts that have it. */
function notesOf(workers: Worker[]): [string, string][] {
  const alive = workers.filter(({ is_alive }) => is_alive);
  return [...new Set(alive.flatMap(({ sandbox }) => sandbox.notes))].map((note) => {
    const hosts = alive.filter(({ sandbox }) => sandbox.notes.includes(note)).map(({ host }) => host);
    return [note.charAt(0).toUpperCase() + note.slice(1), [...new Set(hosts)].join(", ")];
  });
}

function Queue({ queue }: { queue: Schemas["Queue"] }) {
  const oldest = queue.queued > 0 ? ` The oldest has waited ${Math.round(queue.oldest_seconds)} s.` : "";
  const rows = [
    ["Running", "In a worker now.", queue.running],
    ["Queued", `Waiting for a worker with room.${oldest}`, queue.queued],
    ["Held", "Behind another run of their chat or workspace, or their person's limit.", queue.held],
    ["Parked", "Waiting for a person or for subagents.", queue.waiting],
    ["Deliveries", "Mail, pushes and webhooks that have yet to arrive.", queue.deliveries_pending],
  ] as const;
  return (
    <SettingsSection title="Queue">
      {rows.map(([label, description, count]) => (
        <SettingsRow key={label} label={label} description={description}>
          <strong>{count.toLocaleString()}</strong>
        </SettingsRow>
      ))}
    </SettingsSection>
  );
}
