// The keyboard's way through lists. A row takes part by marking its main link with `data-row`.
// Lists inside an element with `data-rows` count as one.

function rowsIn(container: Element | null | undefined): HTMLElement[] {
  return [...(container?.querySelectorAll<HTMLElement>("[data-row]") ?? [])];
}

/** The row that holds the focus, on its link or on one of its buttons. */
export function focusedRow(): HTMLElement | undefined {
  return rowsIn(document.activeElement?.closest("li"))[0];
}

/** Moves through the list that has the focus, or else the page's, or else the sidebar's. False at its end. */
export function focusRow(step: 1 | -1): boolean {
  const focused = focusedRow();
  const onPage = rowsIn(
    focused?.closest("[data-rows]") ?? focused?.closest("ul") ?? document.querySelector("main"),
  );
  const rows = onPage.length > 0 ? onPage : rowsIn(document.body);
  const from = focused ?? rows.find((row) => row.hasAttribute("aria-current"));
  const next = rows[from ? rows.indexOf(from) + step : 0];
  next?.focus();
  return next !== undefined;
}
