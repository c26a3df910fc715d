// Mermaid needs a live document and inline styles, and its input is untrusted. So it runs in a hidden
// sandbox, and only a picture comes back: an SVG in an <img> can neither run nor fetch anything.

import mermaidUrl from "@mermaid-js/tiny/dist/mermaid.tiny.js?url";
import frameScript from "./diagramFrame.js?raw";
import { showInSandbox } from "./sandbox";

const TIME_LIMIT_MS = 20_000;
const MAX_REMEMBERED = 50;
const CHART_INKS = ["title", "dataLabel", "legendText"].concat(
  ["Title", "Label", "Tick", "Line"].flatMap((part) => [`xAxis${part}`, `yAxis${part}`]),
);

export interface Drawing {
  url: string;
  width: number;
  height: number;
}

let studio: Promise<{ frame: HTMLIFrameElement; port: MessagePort }> | undefined;
const drawings = new Map<string, Promise<Drawing>>();

async function openStudio() {
  const response = await fetch(mermaidUrl);
  if (!response.ok) throw new Error("The diagram library could not be loaded.");
  const library = await response.text();
  const { port1, port2 } = new MessageChannel();
  const frame = document.createElement("iframe");
  frame.title = "Diagram renderer";
  frame.ariaHidden = "true";
  frame.inert = true;
  // Not `display: none`, under which text cannot be measured.
  frame.style.cssText = "position: fixed; top: 0; left: 0; width: 720px; height: 1px; border: 0; opacity: 0";
  showInSandbox(frame, `<!doctype html><body><script>${frameScript}</script>`, port2);
  document.body.append(frame);
  port1.postMessage({ library });
  return { frame, port: port1 };
}

function closeStudio() {
  studio?.then(({ frame }) => frame.remove(), console.error);
  studio = undefined;
}

/** A chart's palette is split at its commas, so it cannot hold `rgb(1, 2, 3)`. */
const asHex = (rgb: string) =>
  `#${(rgb.match(/\d+/g) ?? []).map((part) => Number(part).toString(16).padStart(2, "0")).join("")}`;

/** Mermaid computes with its colours, so it needs them as values. */
function themeVariables(darkMode: boolean) {
  const probe = document.body.appendChild(document.createElement("span"));
  const color = (token: string) => {
    probe.style.color = `var(--${token})`;
    return getComputedStyle(probe).color;
  };
  const hues = ["blue", "teal", "orange", "purple", "green", "pink", "yellow", "red", "gray"];
  const series = hues.map((name) => color(`project-${name}`));
  const numbered = (name: string, first: number, colors: string[]) =>
    Object.fromEntries(colors.map((each, index) => [`${name}${first + index}`, each]));
  const variables = {
    darkMode,
    fontFamily: "system-ui, sans-serif",
    fontSize: "14px",
    background: color("surface"),
    textColor: color("text"),
    lineColor: color("muted"),
    primaryColor: color("accent-tint"),
    primaryBorderColor: color("accent"),
    primaryTextColor: color("text"),
    secondaryColor: color("sunken"),
    tertiaryColor: color("bg"),
    edgeLabelBackground: color("surface"),
    noteBkgColor: color("warn-tint"),
    noteTextColor: color("text"),
    // For these, Mermaid's own colours suit a light page only.
    altSectionBkgColor: color("surface"),
    excludeBkgColor: color("sunken"),
    doneTaskBkgColor: color("sunken"),
    doneTaskBorderColor: color("muted"),
    critBkgColor: color("danger-tint"),
    critBorderColor: color("danger"),
    activeTaskBorderColor: color("accent"),
    // It takes the place of all that Mermaid would derive.
    xyChart: {
      ...Object.fromEntries(CHART_INKS.map((part) => [`${part}Color`, color("text")])),
      backgroundColor: color("surface"),
      plotColorPalette: series.map(asHex).join(),
    },
    ...numbered(
      "gitBranchLabel",
      0,
      series.map(() => color("surface")),
    ),
    ...numbered("pie", 1, series),
    ...numbered("git", 0, series),
  };
  probe.remove();
  return variables;
}

async function draw(source: string, isDark: boolean): Promise<Drawing> {
  studio ??= openStudio().catch((error) => {
    studio = undefined;
    throw error;
  });
  const { port } = await studio;
  const reply = new MessageChannel();
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      closeStudio();
      reject(new Error("The diagram took too long to draw."));
    }, TIME_LIMIT_MS);
    reply.port1.onmessage = ({ data }) => {
      clearTimeout(timer);
      reply.port1.close();
      if (typeof data?.svg !== "string") return reject(new Error("The diagram is not valid."));
      const url = `data:image/svg+xml,${encodeURIComponent(data.svg)}`;
      resolve({ url, width: Number(data.width), height: Number(data.height) });
    };
    port.postMessage({ source, themeVariables: themeVariables(isDark) }, [reply.port2]);
  });
}

/** Remembers its latest drawings, since a long chat mounts the same message again and again. */
export function drawDiagram(source: string, isDark: boolean): Promise<Drawing> {
  const key = `${isDark} ${source}`;
  const drawing = drawings.get(key) ?? draw(source, isDark);
  drawings.set(key, drawing);
  drawing.catch(() => drawings.delete(key));
  const [oldest] = drawings.keys();
  if (drawings.size > MAX_REMEMBERED && oldest) drawings.delete(oldest);
  return drawing;
}
