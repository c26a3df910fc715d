import { Image } from "lucide-react";
import { createContext, type ReactNode, use } from "react";
import { Link } from "wouter";
import styles from "./Markdown.module.css";

/** For a `link`, a route of the app; for an `image`, an address to load. `path` is as written: URL-encoded. */
export type ResolvePath = (path: string, use: "link" | "image") => string | undefined;

export const ResolvePathContext = createContext<ResolvePath | undefined>(undefined);
const InsideLink = createContext(false);

const OUTSIDE = { target: "_blank", rel: "noopener noreferrer" };
const INLINE_PICTURE = /^data:image\/(png|jpeg|gif|webp);/i;
const NOT_A_PATH = /^([a-z][a-z0-9+.-]*:|\/\/|#|$)/i;

function outsideUrl(address: string): URL | undefined {
  return /^(https?:\/\/|mailto:)/i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
}

function useResolved(address: string, purpose: "link" | "image"): string | undefined {
  const resolvePath = use(ResolvePathContext);
  return NOT_A_PATH.test(address) ? undefined : resolvePath?.(address, purpose);
}

export function MarkdownLink({
  href,
  isBare,
  children,
}: {
  href: string;
  isBare: boolean;
  children: ReactNode;
}) {
  const route = useResolved(href, "link");
  const url = outsideUrl(href);
  const content = isBare ? href : <InsideLink value>{children}</InsideLink>;
  if (route) return <Link href={route}>{content}</Link>;
  if (!url) return content;
  return (
    <a href={url.href} title={url.href} {...OUTSIDE}>
      {content}
    </a>
  );
}

/** Loading an address tells its owner whatever the address spells out, so a remote image is only a link. */
export function MarkdownImage({ src, alt }: { src: string; alt: string }) {
  const resolved = useResolved(src, "image");
  const isInsideLink = use(InsideLink);
  const loadable = INLINE_PICTURE.test(src) ? src : resolved;
  if (loadable) return <img src={loadable} alt={alt} loading="lazy" className={styles.picture} />;

  const url = outsideUrl(src);
  const label = (
    <>
      <Image />
      <span className="truncate">{[alt || "Image", url?.host].filter(Boolean).join(" · ")}</span>
    </>
  );
  if (!url || isInsideLink) return <span className={styles.unloaded}>{label}</span>;
  return (
    <a href={url.href} title={`Open ${url.href}`} className={styles.unloaded} {...OUTSIDE}>
      {label}
    </a>
  );
}
