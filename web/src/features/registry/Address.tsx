import { useQuery } from "@tanstack/react-query";
import { Library } from "lucide-react";
import type { ReactNode } from "react";
import { api, fieldError } from "@/api";
import { teamSettingsQuery } from "@/features/settings/queries";
import { useMe } from "@/features/users/useMe";
import { showDialog } from "@/shell";
import { Button, EmptyState, Row, TextField } from "@/ui";
import { FormDialog, Loaded, useChange, useFields, VERBATIM } from "@/ui/forms";
import styles from "./registry.module.css";

const CLAWHUB = "https://clawhub.ai";

function editAddress(address?: string) {
  showDialog((close) => <AddressDialog address={address} onClose={close} />);
}

/** Shows `children` once the team has a registry, and until then says how it gets one. */
export function WithRegistry({ children }: { children(address: string): ReactNode }) {
  const isAdmin = useMe().role === "admin";
  const set = <Button onClick={() => editAddress()}>Set a registry</Button>;
  return (
    <Loaded query={useQuery(teamSettingsQuery)}>
      {({ skill_registry_url: address }) =>
        address ? (
          children(address)
        ) : (
          <EmptyState icon={Library} title="No skill registry is set" action={isAdmin && set}>
            A registry such as ClawHub has skills that other people have written.
            {!isAdmin && " Ask an admin to set one."}
          </EmptyState>
        )
      }
    </Loaded>
  );
}

export function AddressLine({ address }: { address: string }) {
  return (
    <Row gap={4}>
      <p className={styles.note}>From {address}. Read a skill before you install it.</p>
      {useMe().role === "admin" && (
        <Button size="small" variant="ghost" onClick={() => editAddress(address)}>
          Change registry
        </Button>
      )}
    </Row>
  );
}

function AddressDialog({ address, onClose }: { address?: string; onClose(): void }) {
  const { values, field } = useFields({ address: address ?? CLAWHUB });
  const body = { skill_registry_url: values.address.trim() || null };
  const saving = useChange(["settings"], () => api.PATCH("/api/v1/team/settings", { body }), onClose);
  return (
    <FormDialog
      title="Skill registry"
      description="Everyone on the team can install from it. The server talks to it, and sends it what they search for."
      action={body.skill_registry_url || !address ? "Save" : "Remove registry"}
      mutation={saving}
      fields={["skill_registry_url"]}
      onClose={onClose}
    >
      <TextField
        label="Address"
        inputMode="url"
        hint={`ClawHub, at ${CLAWHUB}, or a server with its API.${address ? " Leave it empty for none." : ""}`}
        error={fieldError(saving.error, "skill_registry_url")}
        required={!address}
        {...VERBATIM}
        {...field("address")}
      />
    </FormDialog>
  );
}
