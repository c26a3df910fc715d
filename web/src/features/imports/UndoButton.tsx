import { useLocation } from "wouter";
import { queryClient } from "@/api";
import { attempt } from "@/shell";
import { Button, confirm } from "@/ui";
import { hrefOf, type Import, undo } from "./queries";
import { describeArrivals, isUnderWay } from "./wording";

/** Asks, undoes, and opens the import, whose page then says what was kept. */
export function UndoButton({ of, size }: { of: Import; size?: "small" }) {
  const [location, navigate] = useLocation();
  const isOver = of.status === "undoing" || of.status === "undone";
  if (isOver || !(isUnderWay(of) || describeArrivals(of))) return null;
  const label = isUnderWay(of) ? "Stop and undo" : "Undo";

  async function ask() {
    const isSure = await confirm({
      title: `Undo the import of “${of.name}”?`,
      message:
        "What it added is removed. Whatever has been used or changed since is kept, and listed for you.",
      action: "Undo import",
      danger: true,
    });
    if (!isSure) return;
    await attempt("The import was not undone.", async () => {
      await undo(of.id);
      await queryClient.invalidateQueries({ queryKey: ["imports"] });
      if (location !== hrefOf(of.id)) navigate(hrefOf(of.id));
    });
  }

  return (
    <Button size={size} aria-label={`${label} ${of.name}`} onClick={ask}>
      {label}
    </Button>
  );
}
