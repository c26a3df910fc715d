import { ProjectLinks } from "@/features/projects/ProjectLinks";
import { ChatRows } from "./ChatRows";
import styles from "./Chats.module.css";
import { ImportZone } from "./ImportZone";

const NO_CHATS = (
  <div className={styles.none}>
    <h2>Chats</h2>
    <p>None yet</p>
  </div>
);

/** The sidebar's projects and chats. */
export function ChatList() {
  return (
    <ImportZone>
      <div className={styles.sidebar}>
        <ProjectLinks />
        <ChatRows empty={NO_CHATS} />
      </div>
    </ImportZone>
  );
}
