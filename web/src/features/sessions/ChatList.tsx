import { ProjectLinks } from "@/features/projects/ProjectLinks";
import { ChatRows } from "./ChatRows";
import styles from "./Chats.module.css";
import { ImportZone } from "./ImportZone";

/** The sidebar's projects and chats. */
export function ChatList() {
  return (
    <ImportZone>
      <div className={styles.sidebar}>
        <ProjectLinks />
        <ChatRows empty={<p className={styles.none}>Your chats will be listed here.</p>} />
      </div>
    </ImportZone>
  );
}
