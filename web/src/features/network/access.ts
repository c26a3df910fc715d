import { formatCount } from "@/lib/format";

type AllowedHosts = readonly string[] | null | undefined;

export type Access = "open" | "listed" | "closed";

export function accessOf(hosts: AllowedHosts): Access {
  if (!hosts) return "open";
  return hosts.length > 0 ? "listed" : "closed";
}

export function describeAccess(hosts: AllowedHosts): string {
  if (!hosts) return "Open";
  return hosts.length > 0 ? `Only ${formatCount(hosts.length, "host")}` : "Closed";
}
