import type { Schemas } from "@/api";
import { DiffStat } from "@/code/DiffView";
import { formatCount } from "@/lib/format";

/** "3 files +41 −7". */
export function Totals({ files, added, removed, verb }: Schemas["ChangeTotals"] & { verb?: string }) {
  return (
    <>
      {formatCount(files, "file")} {verb && `${verb} `}
      {added + removed > 0 && <DiffStat added={added} removed={removed} />}
    </>
  );
}
