import { type ComponentProps, useEffect, useRef } from "react";
import { Editor } from "@/code/Editor";
import { cx } from "@/lib/cx";
import { useIsTouch } from "@/lib/media";
import { Banner, Stack } from "@/ui";
import styles from "./scopes.module.css";

type EditorFieldProps = Omit<ComponentProps<typeof Editor>, "onSave"> & { error?: string };

/** The editor as a field of a form, which Mod+S submits. */
export function EditorField({ error, className, onChange, ...editor }: EditorFieldProps) {
  const frame = useRef<HTMLDivElement>(null);
  const isTouch = useIsTouch();
  useEffect(() => {
    if (error) frame.current?.previousElementSibling?.scrollIntoView({ block: "nearest" });
  }, [error]);
  function change(text: string) {
    onChange?.(text);
    // The editor keeps its caret on screen, but knows nothing of the save bar that may lie over it.
    if (!isTouch) frame.current?.scrollIntoView({ block: "nearest" });
  }
  return (
    <Stack gap={8}>
      {error && <Banner tone="danger">{error}</Banner>}
      <div ref={frame} className={cx(styles.editor, className)}>
        <Editor
          {...editor}
          onChange={change}
          onSave={() => frame.current?.closest("form")?.requestSubmit()}
        />
      </div>
    </Stack>
  );
}
