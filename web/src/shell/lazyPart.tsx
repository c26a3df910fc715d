import type { ComponentType, ReactNode } from "react";
import { useLoaded } from "@/lib/useLoaded";
import { Banner } from "@/ui";

/** A component whose code is fetched when it is first drawn. */
export function lazyPart<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
  meanwhile?: ReactNode,
) {
  // biome-ignore lint/correctness/noComponentHookFactories: like `React.lazy`, it is called once, by a module
  return function Part(props: Props) {
    const { value: module, error } = useLoaded(load);
    if (error) return <Banner tone="danger">{error.message}</Banner>;
    return module ? <module.default {...props} /> : meanwhile;
  };
}
