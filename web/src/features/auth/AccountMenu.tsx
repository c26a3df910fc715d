import { ChevronsUpDown, LogOut, Settings } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { messageOf } from "@/api";
import { useMe } from "@/features/users/useMe";
import { Avatar, Banner, Menu, MenuItem, MenuSeparator } from "@/ui";
import styles from "./auth.module.css";
import { signOut } from "./leaving";

export function AccountMenu() {
  const { name } = useMe();
  const [, navigate] = useLocation();
  const [error, setError] = useState<unknown>();
  return (
    <>
      {error !== undefined && (
        <Banner tone="danger" title="You are still signed in." onDismiss={() => setError(undefined)}>
          {messageOf(error)}
        </Banner>
      )}
      <Menu
        label="Account"
        placement="top-start"
        trigger={
          <button type="button" aria-label={`Account: ${name}`} className={styles.account}>
            <Avatar name={name} />
            <span className="truncate">{name}</span>
            <ChevronsUpDown />
          </button>
        }
      >
        <MenuItem icon={Settings} onSelect={() => navigate("/settings")}>
          Settings
        </MenuItem>
        <MenuSeparator />
        <MenuItem icon={LogOut} onSelect={() => signOut().catch(setError)}>
          Sign out
        </MenuItem>
      </Menu>
    </>
  );
}
