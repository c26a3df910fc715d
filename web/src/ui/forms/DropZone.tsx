import { Upload } from "lucide-react";
import { type DragEvent, type ReactNode, useState } from "react";
import styles from "./DropZone.module.css";

interface DropZoneProps {
  title: string;
  onDrop(dropped: DataTransfer): void;
  /** What it takes, and buttons that do the same without dragging. */
  children: ReactNode;
}

export function DropZone({ title, onDrop, children }: DropZoneProps) {
  const [isOver, setIsOver] = useState(false);

  function onDragOver(event: DragEvent) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    setIsOver(true);
  }

  function drop(event: DragEvent) {
    event.preventDefault();
    setIsOver(false);
    onDrop(event.dataTransfer);
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the buttons in it do the same
    <div
      className={styles.zone}
      data-over={isOver || undefined}
      onDragOver={onDragOver}
      onDragLeave={() => setIsOver(false)}
      onDrop={drop}
    >
      <Upload />
      <b>{title}</b>
      {children}
    </div>
  );
}
