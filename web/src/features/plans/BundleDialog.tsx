import { useMutation } from "@tanstack/react-query";
import { type ChangeEvent, type ReactNode, useRef } from "react";
import { type Picked, pickedFrom, readDropped } from "@/features/files/dropped";
import { Button, Dialog, Row, Spinner } from "@/ui";
import { DropZone, FormError } from "@/ui/forms";
import { type Bundle, bundleOf } from "./bundle";
import { type Change, PlanDialog } from "./PlanDialog";
import styles from "./plans.module.css";

interface BundleDialogProps {
  title: string;
  /** What may be dropped, as a sentence. */
  hint: string;
  /** The endings of the lone files that it takes. */
  accept: string;
  change(bundle: Bundle): Omit<Change, "title" | "onApplied">;
  /** Fields above the drop zone. */
  children?: ReactNode;
  onClose(): void;
}

/** Takes a folder or a file, and shows its plan. Cancelling that comes back here, to choose another. */
export function BundleDialog({ title, hint, accept, change, children, onClose }: BundleDialogProps) {
  const fileInput = useRef<HTMLInputElement>(null);
  const folderInput = useRef<HTMLInputElement>(null);
  const packing = useMutation({
    mutationFn: async (picked: Picked[] | Promise<Picked[]>) => bundleOf(await picked),
    gcTime: 0,
  });

  function onChange({ target }: ChangeEvent<HTMLInputElement>) {
    packing.mutate(pickedFrom(target.files ?? []));
    // Otherwise choosing the same file again would be no change.
    target.value = "";
  }

  if (packing.data)
    return <PlanDialog title={title} {...change(packing.data)} onApplied={onClose} onClose={packing.reset} />;
  return (
    <Dialog
      title={title}
      description="You will see what it would change before anything does."
      onClose={onClose}
    >
      {children}
      <DropZone title="Drop it here" onDrop={(dropped) => packing.mutate(readDropped(dropped))}>
        <p>{hint}</p>
        <Row className={styles.centred}>
          <Button onClick={() => folderInput.current?.click()}>Choose a folder</Button>
          <Button onClick={() => fileInput.current?.click()}>Choose a file</Button>
        </Row>
        <input ref={folderInput} type="file" hidden {...{ webkitdirectory: "" }} onChange={onChange} />
        <input ref={fileInput} type="file" hidden accept={accept} onChange={onChange} />
      </DropZone>
      {packing.isPending && (
        <Row role="status">
          <Spinner />
          Reading its files
        </Row>
      )}
      <FormError error={packing.error} />
    </Dialog>
  );
}
