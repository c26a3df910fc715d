import { type ComponentProps, useEffect, useRef } from "react";
import { Editor } from "@/code/Editor";
import { cx } from "@/lib/cx";
import { Banner, Stack } from "@/ui";
import styles from "./scopes.module.css";

type EditorFieldProps = Omit<ComponentProps<typeof Editor>, "onSave"> & { error?: string };

/** The editor as a field of a form, which Mod+S submits. */
export function EditorField({ error, className, ...editor }: EditorFieldProps) {
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (error) frame.current?.parentElement?.scrollIntoView({ block: "start" });
  }, [error]);
  return (
    <Stack gap={8}>
      {error && <Banner tone="danger">{error}</Banner>}
      <div ref={frame} className={cx(styles.editor, className)}>
        <Editor {...editor} onSave={() => frame.current?.closest("form")?.requestSubmit()} />
      </div>
    </Stack>
  );
}
