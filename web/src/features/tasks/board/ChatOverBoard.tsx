import { useEffect, useRef } from "react";
import { Link, useLocation } from "wouter";
import { isComposing, isTyping } from "@/lib/keyboard";
import { useKeyDown } from "@/lib/useKeyDown";
import { LoadingPage, lazyPart } from "@/shell";
import styles from "./Board.module.css";

const Chat = lazyPart(
  async () => ({ default: (await import("@/features/chat/ChatPage")).ChatScreen }),
  <LoadingPage />,
);

/** Not a dialog, in which the chat's keys would not work and the sidebar could not be used. */
export function ChatOverBoard({ id, boardHref }: { id: string; boardHref: string }) {
  const [, navigate] = useLocation();
  const sheet = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!sheet.current?.contains(document.activeElement)) sheet.current?.focus();
  }, []);
  useKeyDown((event) => {
    if (event.key !== "Escape" || event.defaultPrevented || isComposing(event)) return;
    const isWriting = isTyping(event) && (event.target as HTMLInputElement).value !== "";
    if (!isWriting && !document.querySelector("dialog[open]")) navigate(boardHref);
  });
  return (
    <div data-over-board className={styles.over}>
      {/* For the mouse. The chat's header has a button that does the same. */}
      <Link href={boardHref} aria-hidden tabIndex={-1} className={styles.backdrop} />
      <div ref={sheet} tabIndex={-1} className={styles.sheet}>
        <Chat key={id} id={id} boardHref={boardHref} />
      </div>
    </div>
  );
}
