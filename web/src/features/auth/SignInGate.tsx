import { type ReactNode, useEffect } from "react";
import { invalidateFor } from "@/features/events/invalidation";
import { onNotice, startStream } from "@/features/events/stream";

export function SignInGate({ children }: { children: ReactNode }) {
  useEffect(() => onNotice(invalidateFor), []);
  useEffect(startStream, []);
  return children;
}
