import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Schemas, unwrap } from "@/api";
import { downloadText } from "@/lib/download";
import { Checkbox, Select } from "@/ui";
import { FormDialog } from "@/ui/forms";
import { STATES, type View } from "./view";

type Format = Schemas["AchievementFormat"];

const FORMATS: Record<Format, { label: string; hint: string; file: string }> = {
  svg: { label: "SVG", hint: "A sheet of badges, as one picture.", file: "achievements.svg" },
  markdown: { label: "Markdown", hint: "Tables by category, with progress bars.", file: "achievements.md" },
  json: { label: "JSON", hint: "Every figure, for a program to read.", file: "achievements.json" },
};

/** `shown` is the page's own filter. */
export function ExportDialog({ shown, onClose }: { shown: View["state"]; onClose(): void }) {
  const [format, setFormat] = useState<Format>("svg");
  const [state, setState] = useState<View["state"]>(shown === "all" ? "unlocked" : shown);
  const [withChats, setWithChats] = useState(false);
  const save = useMutation({
    async mutationFn() {
      const params = { query: { format, state, with_chats: withChats } };
      const text = await unwrap(api.GET("/api/v1/achievements/export", { params, parseAs: "text" }));
      downloadText(FORMATS[format].file, text);
    },
    onSuccess: onClose,
  });
  return (
    <FormDialog title="Export achievements" action="Download" mutation={save} onClose={onClose}>
      <Select
        label="Format"
        hint={FORMATS[format].hint}
        value={format}
        onChange={({ target }) => setFormat(target.value as Format)}
      >
        {Object.entries(FORMATS).map(([value, { label }]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </Select>
      <Select label="Badges" value={state} onChange={({ target }) => setState(target.value as View["state"])}>
        {STATES.map(({ value, label }) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </Select>
      <Checkbox
        label="Name the chats that did most for each badge"
        checked={withChats}
        onChange={setWithChats}
      />
    </FormDialog>
  );
}
