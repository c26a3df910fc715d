import { Check, Search } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useState } from "react";
import { cx } from "@/lib/cx";
import { indexAfterKey, isComposing } from "@/lib/keyboard";
import { matchesQuery } from "@/lib/matching";
import { useIsTouch } from "@/lib/media";
import styles from "./Options.module.css";
import { Popover, type PopoverProps } from "./Popover";

/** Some providers list hundreds of models; the rest are found by searching. */
const MAX_SHOWN = 200;

interface PickerOption<Value extends string = string> {
  value: Value;
  label: string;
  /** Options with the same group stand under it as a heading, in the order first seen. */
  group?: string;
  description?: string;
  hint?: string;
  leading?: ReactNode;
}

interface Choice<Value extends string> {
  label: string;
  options: readonly PickerOption<Value>[];
  value: Value | null | undefined;
  onChange(value: Value): void;
  searchLabel?: string;
}

type PickerProps<Value extends string> = Choice<Value> & Pick<PopoverProps, "trigger" | "placement">;

/** One choice from a long list, with search and groups. For a short list use `Select` or `Menu`. */
export function Picker<Value extends string>({
  trigger,
  placement,
  onChange,
  ...choice
}: PickerProps<Value>) {
  return (
    <Popover label={choice.label} trigger={trigger} placement={placement}>
      {(close) => (
        <SearchableList
          {...choice}
          onChange={(value) => {
            close();
            onChange(value);
          }}
        />
      )}
    </Popover>
  );
}

function groupOptions<Option extends PickerOption>(options: Option[]): [string, Option[]][] {
  const groups = new Map<string, Option[]>();
  for (const option of options) {
    const name = option.group ?? "";
    groups.set(name, [...(groups.get(name) ?? []), option]);
  }
  return [...groups];
}

function SearchableList<Value extends string>(props: Choice<Value>) {
  const { label, options, value, onChange, searchLabel = "Search" } = props;
  const id = useId();
  const isTouch = useIsTouch();
  const [query, setQuery] = useState("");
  const [activeValue, setActiveValue] = useState(value);

  const matches = options.filter((option) =>
    matchesQuery(`${option.label} ${option.group ?? ""} ${option.description ?? ""}`, query),
  );
  const groups = groupOptions(matches.filter((option, index) => index < MAX_SHOWN || option.value === value));
  const shown = groups.flatMap(([, members]) => members);
  const active = shown.find((option) => option.value === activeValue) ?? shown[0];
  const idOf = (option: PickerOption<Value>) => `${id}-${options.indexOf(option)}`;
  const activeId = active && idOf(active);

  useEffect(() => {
    if (activeId) document.getElementById(activeId)?.scrollIntoView({ block: "nearest" });
  }, [activeId]);

  function onKeyDown(event: KeyboardEvent) {
    if (!active || isComposing(event.nativeEvent)) return;
    if (event.key === "Enter") {
      event.preventDefault();
      onChange(active.value);
    } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      setActiveValue(shown[indexAfterKey(event.key, shown.indexOf(active), shown.length) ?? 0]?.value);
    }
  }

  return (
    <div className={styles.picker}>
      <label className={styles.search}>
        <Search />
        <input
          role="combobox"
          aria-label={searchLabel}
          aria-expanded={shown.length > 0}
          aria-controls={id}
          aria-activedescendant={activeId}
          aria-autocomplete="list"
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
          placeholder={searchLabel}
          // On touch the keyboard would cover the list before anyone has asked for it.
          data-autofocus={isTouch ? undefined : ""}
          value={query}
          onChange={(event) => {
            setQuery(event.target.value);
            setActiveValue(null);
          }}
          onKeyDown={onKeyDown}
        />
      </label>
      <div
        id={id}
        role="listbox"
        aria-label={label}
        tabIndex={-1}
        data-autofocus={isTouch ? "" : undefined}
        hidden={shown.length === 0}
        className={styles.list}
      >
        {groups.map(([name, members]) => (
          // biome-ignore lint/a11y/useSemanticElements: a listbox may hold groups, but not fieldsets
          <div key={name} role="group" aria-label={name || undefined}>
            {name && (
              <div aria-hidden className={styles.heading}>
                {name}
              </div>
            )}
            {members.map((option) => (
              <button
                key={option.value}
                id={idOf(option)}
                type="button"
                role="option"
                tabIndex={-1}
                aria-selected={option.value === value}
                className={cx(styles.option, option === active && styles.active)}
                onPointerMove={(event) => event.pointerType === "mouse" && setActiveValue(option.value)}
                onClick={() => onChange(option.value)}
              >
                {option.leading}
                <span className={styles.label}>
                  {option.label}
                  {option.description && <span className={styles.description}>{option.description}</span>}
                </span>
                {option.hint && <span className={styles.hint}>{option.hint}</span>}
                <Check className={styles.check} />
              </button>
            ))}
          </div>
        ))}
      </div>
      <p role="status" className={styles.note}>
        {shown.length === 0 && (query ? "Nothing matches." : "There is nothing to choose from.")}
        {matches.length > shown.length && `Search to see ${matches.length - shown.length} more.`}
      </p>
    </div>
  );
}
