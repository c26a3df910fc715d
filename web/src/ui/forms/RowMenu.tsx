import { Ellipsis } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton, Menu } from "@/ui";

export function RowMenu({ name, children }: { name: string; children: ReactNode }) {
  return (
    <Menu
      label={name}
      placement="bottom-end"
      trigger={<IconButton icon={Ellipsis} label={`Manage ${name}`} />}
    >
      {children}
    </Menu>
  );
}
