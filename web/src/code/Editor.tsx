import { useEffect, useLayoutEffect, useRef } from "react";
import { cx } from "@/lib/cx";
import { useLoaded } from "@/lib/useLoaded";
import { Banner, Button, SkeletonLines } from "@/ui";
import styles from "./Editor.module.css";
import type { EditorHandle } from "./editor/createEditor";

const loadEditor = () => import("./editor/createEditor");

interface EditorProps {
  label: string;
  /** Chooses the language. Another path starts another undo history. */
  path: string;
  value: string;
  readOnly?: boolean;
  /** Where it opens, from 1. */
  line?: number;
  onChange?(value: string): void;
  /** Mod+S. */
  onSave?(): void;
  className?: string;
}

/** CodeMirror, fetched when first shown. It fills the height that it is given. */
export function Editor(props: EditorProps) {
  const { label, path, value, readOnly = false, line, onChange, onSave, className } = props;
  const { value: module, error } = useLoaded(loadEditor);
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorHandle>(null);
  const latest = useRef({ value, onChange, onSave });

  useLayoutEffect(() => {
    latest.current = { value, onChange, onSave };
    editor.current?.setText(value);
  });

  useEffect(() => {
    if (!module || !host.current) return;
    editor.current = module.createEditor(host.current, {
      label,
      path,
      readOnly,
      text: latest.current.value,
      onChange: (text) => latest.current.onChange?.(text),
      onSave: () => latest.current.onSave?.(),
    });
    if (line) editor.current.goToLine(line);
    return () => {
      editor.current?.destroy();
      editor.current = null;
    };
  }, [module, label, path, readOnly, line]);

  if (error) {
    const reload = (
      <Button size="small" onClick={() => location.reload()}>
        Reload
      </Button>
    );
    return <Banner tone="danger" title="The editor could not be loaded." action={reload} />;
  }
  if (!module) return <SkeletonLines count={6} className={cx(styles.waiting, className)} />;
  return <div ref={host} className={cx(styles.editor, className)} />;
}
