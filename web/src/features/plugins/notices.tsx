import { Puzzle } from "lucide-react";
import { ApiError } from "@/api";
import { useMe } from "@/features/users/useMe";
import { Banner, ButtonLink, EmptyState } from "@/ui";
import { hrefOf } from "./queries";

export const isPluginOff = (error: unknown) => error instanceof ApiError && error.code === "plugin_off";

/** In the place of a bundled plugin's page. */
export function PluginOff({ name, title }: { name: string; title: string }) {
  const isAdmin = useMe().role === "admin";
  const open = <ButtonLink href={hrefOf(name)}>Open the plugin</ButtonLink>;
  return (
    <EmptyState icon={Puzzle} title={title} action={isAdmin && open}>
      The plugin {name} is disabled or removed. {isAdmin ? "You" : "An admin"} can bring it back.
    </EmptyState>
  );
}

/** Why a skill or an MCP server cannot be changed. */
export function ManagedBy({ name }: { name: string }) {
  const isAdmin = useMe().role === "admin";
  const open = (
    <ButtonLink size="small" href={hrefOf(name)}>
      Open the plugin
    </ButtonLink>
  );
  return (
    <Banner icon={Puzzle} action={isAdmin && open}>
      This belongs to the plugin {name}, and changes only with it.
    </Banner>
  );
}
