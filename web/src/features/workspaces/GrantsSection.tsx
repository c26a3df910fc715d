import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { allPages, api, type Schemas } from "@/api";
import styles from "@/features/settings/settings.module.css";
import { usersQuery } from "@/features/users/queries";
import { Button, type Column, EmptyState, SettingsSection, Stack, Table, Time, toast } from "@/ui";
import { FormError, Loaded, useChange } from "@/ui/forms";

type Grant = Schemas["Page_Grant"]["items"][number];

const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export function GrantsSection({ id, canChange }: { id: string; canChange: boolean }) {
  const users = useQuery(usersQuery).data;
  const grants = useQuery({
    queryKey: ["workspaces", id, "grants"],
    queryFn: () =>
      allPages((query) => api.GET("/api/v1/workspaces/{id}/grants", { params: { path: { id }, query } })),
  });
  const revoke = useChange(
    ["workspaces"],
    (grant_id: string) =>
      api.DELETE("/api/v1/workspaces/{id}/grants/{grant_id}", { params: { path: { id, grant_id } } }),
    () => toast("Approval revoked"),
  );

  const columns: Column<Grant>[] = [
    {
      header: "The agent may",
      cell: ({ rule }) => <span className={styles.breakable}>{capitalised(rule.description)}</span>,
    },
    {
      header: "Where",
      cell: ({ session_id, session_title }) =>
        session_id ? (
          <Link href={`/t/${session_id}`} dir="auto" className={styles.breakable}>
            {session_title ?? "One chat"}
          </Link>
        ) : (
          "Every chat here"
        ),
    },
    {
      header: "Allowed by",
      cell: ({ granted_by, created_at }) => (
        <span className={styles.breakable}>
          {users?.find((user) => user.id === granted_by)?.name ?? "Someone"}
          <span className={styles.muted}>
            {" · "}
            <Time value={created_at} />
          </span>
        </span>
      ),
    },
  ];
  const actions = (grant: Grant) => (
    <Button
      size="small"
      aria-label={`Revoke: ${grant.rule.description}`}
      busy={revoke.isPending && revoke.variables === grant.id}
      onClick={() => revoke.mutate(grant.id)}
    >
      Revoke
    </Button>
  );

  return (
    <SettingsSection
      title="Runs without asking"
      description="Standing approvals. Revoke one, and the agent asks again."
    >
      <Stack gap={12}>
        <FormError error={revoke.error} />
        <Loaded query={grants}>
          {(items) => (
            <Table
              label="Grants"
              columns={
                canChange ? [...columns, { header: "Actions", kind: "actions", cell: actions }] : columns
              }
              items={items}
              keyOf={(grant) => grant.id}
              empty={
                <EmptyState title="Nothing is allowed in advance">
                  What someone allows for a chat, or always, is listed here.
                </EmptyState>
              }
            />
          )}
        </Loaded>
      </Stack>
    </SettingsSection>
  );
}
