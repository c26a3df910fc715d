import { useQuery } from "@tanstack/react-query";
import { modelsQuery } from "@/features/models/queries";
import { useMe } from "@/features/users/useMe";
import { Banner, ButtonLink } from "@/ui";

/** Shown only while the team has no model. */
export function NoModel() {
  const isAdmin = useMe().role === "admin";
  if (useQuery(modelsQuery).data?.length !== 0) return null;
  return (
    <Banner
      tone="warn"
      title="No model is connected yet."
      action={
        isAdmin && (
          <ButtonLink size="small" href="/settings/models">
            Connect a model
          </ButtonLink>
        )
      }
    >
      {isAdmin ? "The agent needs one to answer." : "Ask an admin to connect one in Settings."}
    </Banner>
  );
}
