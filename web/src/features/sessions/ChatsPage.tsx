import { FileJson, ListFilter, MessagesSquare, PackageOpen, Upload, Users } from "lucide-react";
import { useMemo } from "react";
import { useLocation, useSearchParams } from "wouter";
import { Page } from "@/shell";
import { Button, ButtonLink, EmptyState, Menu, MenuItem } from "@/ui";
import { ChatFilters } from "./ChatFilters";
import { ChatRows } from "./ChatRows";
import { chatsHref, filterFrom } from "./filter";
import { ImportZone } from "./ImportZone";
import { chooseChatFiles } from "./importChats";

const NO_CHATS = (
  <EmptyState
    icon={MessagesSquare}
    title="No chats yet"
    action={
      <ButtonLink href="/" variant="primary">
        New chat
      </ButtonLink>
    }
  >
    A chat is private until you move it to a project.
  </EmptyState>
);

const NO_MATCHES = (
  <EmptyState
    icon={ListFilter}
    title="No chats match"
    action={<ButtonLink href="/chats">Clear filters</ButtonLink>}
  />
);

export default function ChatsPage() {
  const [, navigate] = useLocation();
  const [params] = useSearchParams();
  const filter = useMemo(() => filterFrom(params), [params]);
  const href = chatsHref(filter);
  const actions = (
    <>
      <ButtonLink href="/projects" variant="ghost" icon={Users}>
        Projects
      </ButtonLink>
      <Menu
        label="Import"
        trigger={
          <Button variant="ghost" icon={Upload}>
            Import
          </Button>
        }
      >
        <MenuItem icon={FileJson} onSelect={() => chooseChatFiles({ navigate })}>
          Chats exported from Stoa
        </MenuItem>
        <MenuItem icon={PackageOpen} onSelect={() => navigate("/import")}>
          Move in from Hermes
        </MenuItem>
      </Menu>
    </>
  );
  return (
    <ImportZone>
      <Page title="Chats" actions={actions}>
        <ChatFilters filter={filter} />
        <ChatRows key={href} filter={filter} empty={href === "/chats" ? NO_CHATS : NO_MATCHES} />
      </Page>
    </ImportZone>
  );
}
