import { useState } from "react";
import { CommandOutput } from "@/code/CommandOutput";
import { DiffView } from "@/code/DiffView";
import { Editor } from "@/code/Editor";
import { Page } from "@/shell";
import { Card, Stack, toast } from "@/ui";

const DIFF = `--- src/billing.py
+++ src/billing.py
@@ -8,4 +8,5 @@
 def total(items, tax):
     subtotal = sum(item.price for item in items)
-    return subtotal + tax
+    return subtotal * (1 + tax)
+    # The rate is a fraction, so twenty per cent is written as 0.2 and never as 20.
 
@@ -40 +41 @@
-DEFAULT_TAX = 20
+DEFAULT_TAX = 0.2
`;

const OUTPUT = `${"tests/test_orders.py ....\n".repeat(60)}\x1b[31mFAILED\x1b[0m test_rounding\n1 failed, 240 passed\n`;
const SOURCE =
  'def greet(name: str) -> str:\r\n    # Windows line endings.\r\n    return f"Hello, {name}" * 2\r\n';

export default function CodePage() {
  const [source, setSource] = useState(SOURCE);
  const save = () => toast(`Saved ${source.split("\r\n").length} lines`);
  return (
    <Page title="Code">
      <Stack>
        <DiffView diff={DIFF} />
        <CommandOutput command="pytest -q" output={OUTPUT} exitCode={1} tail={3} />
        <Card style={{ height: "12rem", padding: 0, overflow: "hidden" }}>
          <Editor label="greet.py" path="greet.py" value={source} onChange={setSource} onSave={save} />
        </Card>
      </Stack>
    </Page>
  );
}
