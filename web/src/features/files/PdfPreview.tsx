import { type ReactNode, useEffect, useRef, useState } from "react";
import { SkeletonLines } from "@/ui";
import styles from "./files.module.css";
import pageStyles from "./PdfPreview.module.css";
import type { Pdf } from "./pdf";

const MAX_PAGES = 2000;

/** Files are served under a sandboxing policy, in which the browser's own viewer does not run. */
export function PdfPreview({ url, fallback }: { url: string; fallback: ReactNode }) {
  const [pdf, setPdf] = useState<Pdf | "failed">();
  useEffect(() => {
    const ended = new AbortController();
    const show = (result: Pdf | "failed") => ended.signal.aborted || setPdf(result);
    import("./pdf").then(({ openPdf }) => openPdf(url, ended.signal)).then(show, () => show("failed"));
    return () => ended.abort();
  }, [url]);

  if (pdf === "failed") return fallback;
  if (!pdf) return <SkeletonLines className={styles.padded} />;
  const numbers = Array.from({ length: Math.min(pdf.pageCount, MAX_PAGES) }, (_, index) => index + 1);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
    <div tabIndex={0} className={pageStyles.pages}>
      {numbers.map((number) => (
        <PdfPage key={number} pdf={pdf} number={number} />
      ))}
      {pdf.pageCount > MAX_PAGES && <p>Download it to read the rest.</p>}
    </div>
  );
}

/** Holds a picture only while it is near the screen. */
function PdfPage({ pdf, number }: { pdf: Pdf; number: number }) {
  const host = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = host.current;
    if (!element) return;
    let drawing: AbortController | undefined;
    const observer = new IntersectionObserver(
      (changes) => {
        drawing?.abort();
        element.replaceChildren();
        if (!changes.at(-1)?.isIntersecting) return;
        drawing = new AbortController();
        const { signal } = drawing;
        pdf
          .draw(number, element, signal)
          .catch(() => signal.aborted || element.append("This page could not be drawn."));
      },
      { root: element.parentElement, rootMargin: "100% 0px" },
    );
    observer.observe(element);
    return () => {
      observer.disconnect();
      drawing?.abort();
    };
  }, [pdf, number]);
  return (
    // biome-ignore lint/a11y/useSemanticElements: a page is not a set of fields
    <div
      ref={host}
      role="group"
      aria-label={`Page ${number} of ${pdf.pageCount}`}
      className={pageStyles.page}
      style={{ aspectRatio: pdf.aspectRatio }}
    />
  );
}
