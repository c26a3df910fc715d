import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, messageOf, type Schemas, unwrap } from "@/api";
import { toolsetsQuery } from "@/features/profiles/queries";
import { TOOLSET_LABELS } from "@/features/profiles/wording";
import { Banner, Button, SkeletonLines, Switch } from "@/ui";
import { useAgent } from "../composer/agent";
import type { ChoicesProps } from "../composer/Choices";
import styles from "./Options.module.css";

type Toolset = Schemas["Toolset"];

/** A switch for each toolset, for this chat alone. */
export function Toolsets({
  value,
  sessionId,
  onChange,
}: Pick<ChoicesProps, "value" | "sessionId" | "onChange">) {
  const { data: all, error } = useQuery(toolsetsQuery);
  const { data: tools } = useQuery({
    queryKey: ["tools", sessionId],
    queryFn: () =>
      unwrap(api.GET("/api/v1/sessions/{id}/tools", { params: { path: { id: sessionId ?? "" } } })),
    enabled: sessionId !== undefined,
  });
  const { toolsets } = useAgent(value);
  // The request shows in `value` only a moment after the press, and the switch must not spring back.
  const [pressed, setPressed] = useState<{ on: Toolset[]; over: typeof value }>();
  if (error) return <Banner tone="danger">{messageOf(error)}</Banner>;
  if (!all) return <SkeletonLines count={5} />;

  const on = pressed?.over === value ? pressed.on : (toolsets ?? all.map(({ name }) => name));
  function turn(name: Toolset, isOn: boolean) {
    const next = isOn ? [...on, name] : on.filter((it) => it !== name);
    setPressed({ on: next, over: value });
    onChange({ toolsets: next });
  }
  const offered = tools?.items.filter((tool) => tool.offered).length;
  return (
    <fieldset className={styles.toolsets}>
      <legend>Tools {offered !== undefined && <small>· the agent has {offered}</small>}</legend>
      {all.map(({ name, description }) => (
        <div key={name} title={description}>
          <Switch
            label={TOOLSET_LABELS[name]}
            checked={on.includes(name)}
            onChange={(isOn) => turn(name, isOn)}
          />
        </div>
      ))}
      {value.toolsets && (
        <Button size="small" onClick={() => onChange({ toolsets: null })}>
          Use the profile’s tools
        </Button>
      )}
    </fieldset>
  );
}
