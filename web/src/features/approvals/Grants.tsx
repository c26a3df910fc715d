import { ChevronDown, Ellipsis } from "lucide-react";
import { useIsPhone } from "@/lib/media";
import { Button, IconButton, Menu, MenuItem } from "@/ui";
import styles from "./Approvals.module.css";
import type { Approval } from "./queries";
import { reasonsOf } from "./wording";

const LABEL = "Allow more";

/** The answers that reach beyond this one call, each with the rule that it leaves. */
export function Grants(props: { approval: Approval; onGrant(decision: "session" | "always"): void }) {
  const rule = `the agent may ${reasonsOf(props.approval)}.`;
  const trigger = useIsPhone() ? (
    <IconButton icon={Ellipsis} label={LABEL} />
  ) : (
    <Button variant="ghost">
      {LABEL} <ChevronDown />
    </Button>
  );
  return (
    <Menu label={LABEL} placement="bottom-start" trigger={trigger}>
      <MenuItem onSelect={() => props.onGrant("session")}>
        Allow for this chat <small className={styles.rule}>Without asking again here, {rule}</small>
      </MenuItem>
      <MenuItem onSelect={() => props.onGrant("always")}>
        Always allow in this workspace{" "}
        <small className={styles.rule}>In all its chats, {rule} You can revoke this in Settings.</small>
      </MenuItem>
    </Menu>
  );
}
