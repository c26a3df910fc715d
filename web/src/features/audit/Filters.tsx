import type { ReactNode } from "react";
import { formatNumber } from "@/lib/format";
import { FilterChip, Switch } from "@/ui";
import styles from "./Audit.module.css";
import type { Finding } from "./queries";
import { useView } from "./view";
import { CATEGORIES, keysOf, SEVERITIES } from "./wording";

/** The counts of the `listed` findings, each of which filters them. */
export function Filters({ listed, dismissed }: { listed: Finding[]; dismissed: number }) {
  const view = useView();

  function chip(facet: "severity" | "category", value: string, label: string, leading?: ReactNode) {
    const count = listed.filter((it) => it[facet] === value).length;
    const pressed = view[facet] === value;
    if (count === 0 && !pressed) return null;
    const toggle = () => view.change({ [facet]: pressed ? "" : value });
    return (
      <FilterChip key={value} pressed={pressed} leading={leading} onClick={toggle}>
        {label} <b>{formatNumber(count)}</b>
      </FilterChip>
    );
  }

  return (
    <div className={styles.filters}>
      <div className={styles.chips}>
        <fieldset aria-label="Severity">
          {keysOf(SEVERITIES).map((value) => {
            const { plural, icon: Icon } = SEVERITIES[value];
            return chip("severity", value, plural, <Icon className={styles[value]} />);
          })}
        </fieldset>
        <fieldset aria-label="Category">
          {keysOf(CATEGORIES).map((value) => chip("category", value, CATEGORIES[value]))}
        </fieldset>
      </div>
      {dismissed > 0 && (
        <Switch
          label={`Show ${formatNumber(dismissed)} dismissed`}
          checked={view.withDismissed}
          onChange={(isOn) => view.change({ dismissed: isOn ? "shown" : "" })}
        />
      )}
    </div>
  );
}
