import { CircleAlert, History } from "lucide-react";
import type { Schemas } from "@/api";
import { cx } from "@/lib/cx";
import { Time } from "@/ui";
import styles from "./activity.module.css";
import { CATEGORIES } from "./categories";

type Activity = Schemas["Activity"];

function actorOf({ actor_name, action }: Activity): string {
  return actor_name ?? (action === "sign_in_refused" ? "Not signed in" : "The server");
}

export function Entries({ entries }: { entries: Activity[] }) {
  return (
    <ol aria-label="Activity" className={styles.entries}>
      {entries.map((entry) => {
        const category = CATEGORIES.find(({ id }) => id === entry.category);
        const isRefusal = entry.action === "sign_in_refused";
        const Icon = isRefusal ? CircleAlert : (category?.icon ?? History);
        const facts = [category?.name, entry.project_name, entry.address && `from ${entry.address}`];
        return (
          <li key={entry.id} className={styles.entry}>
            <Icon className={cx(styles.icon, isRefusal && styles.refused)} />
            <p dir="auto">{entry.summary}</p>
            <p className={styles.facts}>
              <strong>
                <bdi>{actorOf(entry)}</bdi>
              </strong>{" "}
              · {facts.filter(Boolean).join(" · ")}
            </p>
            <Time value={entry.at} className={styles.time} />
          </li>
        );
      })}
    </ol>
  );
}
