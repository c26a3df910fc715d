import { Button } from "@/ui";
import { beginSso } from "./attempt";

/** It leads back to this page, unless `next` names another. */
export function SsoButton({ provider, next }: { provider: string; next?: string }) {
  return (
    <Button variant="primary" onClick={() => beginSso(next)}>
      <span className="truncate">Sign in with {provider}</span>
    </Button>
  );
}
