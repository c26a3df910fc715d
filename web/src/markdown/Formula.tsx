import { useLayoutEffect, useRef } from "react";
import { useLoaded } from "@/lib/useLoaded";
import styles from "./Markdown.module.css";

const loadTypesetter = () => import("./typeset");

export function Formula({ tex, display = false }: { tex: string; display?: boolean }) {
  const { value: typesetter } = useLoaded(loadTypesetter);
  const ref = useRef<HTMLSpanElement>(null);

  useLayoutEffect(() => {
    if (ref.current) typesetter?.typeset(ref.current, tex, display);
  }, [typesetter, tex, display]);

  return (
    <span className={display ? styles.displayFormula : styles.formula} tabIndex={display ? 0 : undefined}>
      {typesetter ? <span ref={ref} /> : <code>{tex}</code>}
    </span>
  );
}
