import { ArrowDownWideNarrow, ArrowUpNarrowWide } from "lucide-react";
import { useLocation } from "wouter";
import { IconButton, Segmented, Select } from "@/ui";
import styles from "./Achievements.module.css";
import { hrefOf, SORTS, STATES, usualOrder, type View } from "./view";

export function Controls({ view, categories }: { view: View; categories: string[] }) {
  const [, navigate] = useLocation();
  const change = (part: Partial<View>) => navigate(hrefOf({ ...view, ...part }));
  const falls = view.order === "desc";
  return (
    <div className={styles.controls}>
      <Segmented label="State" options={STATES} value={view.state} onChange={(state) => change({ state })} />
      <Select
        label="Category"
        hideLabel
        className={styles.category}
        value={view.category}
        onChange={({ target }) => change({ category: target.value })}
      >
        <option value="all">All categories</option>
        {categories.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </Select>
      <div className={styles.sorting}>
        <Select
          label="Sort"
          hideLabel
          value={view.sort}
          onChange={({ target }) => {
            const sort = target.value as View["sort"];
            change({ sort, order: usualOrder(sort) });
          }}
        >
          {SORTS.map(({ value, label }) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </Select>
        <IconButton
          variant="secondary"
          icon={falls ? ArrowDownWideNarrow : ArrowUpNarrowWide}
          label={`Reverse the order, now ${falls ? "descending" : "ascending"}`}
          onClick={() => change({ order: falls ? "asc" : "desc" })}
        />
      </div>
    </div>
  );
}
