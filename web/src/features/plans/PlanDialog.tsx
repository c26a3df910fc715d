import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useId, useState } from "react";
import { ApiError, messageOf, queryClient } from "@/api";
import { showDialog } from "@/shell";
import { Banner, Button, Checkbox, Dialog, Row, Spinner, toast } from "@/ui";
import { FormError } from "@/ui/forms";
import { PlanReport } from "./PlanReport";
import { type Intent, isEmpty, type Plan } from "./plan";

export interface Change {
  title: string;
  /** The verb on the main button. */
  action: string;
  /** The toast afterwards. */
  done: string;
  /** The queries that it makes stale. */
  subjects: readonly string[];
  send(intent: Intent): Promise<Plan>;
  onApplied?(): void;
}

interface PlanDialogProps extends Change {
  /** What `children` have chosen. With another value the plan is made again. */
  choice?: string;
  children?: ReactNode;
  onClose(): void;
}

export function showPlan(change: Change): void {
  showDialog((close) => <PlanDialog {...change} onClose={close} />);
}

const isStale = (error: unknown) => error instanceof ApiError && error.code === "stale_plan";

/** Makes a dry run, shows its plan, and applies that plan or none. */
export function PlanDialog({ title, action, choice, children, onClose, ...change }: PlanDialogProps) {
  const id = useId();
  const [round, setRound] = useState(0);
  const [acceptedId, setAcceptedId] = useState<string>();
  const preview = useQuery({
    queryKey: ["plans", id, choice, round],
    queryFn: () => change.send({ dry_run: true }),
    // No event may swap the plan under the person who is reading it.
    staleTime: "static",
    gcTime: 0,
    retry: false,
  });
  const applying = useMutation({
    mutationFn: (sent: { plan: string; choice?: string }) => change.send({ plan_id: sent.plan }),
    onSuccess() {
      onClose();
      change.onApplied?.();
      toast(change.done);
    },
    onError: (error) => isStale(error) && setRound(round + 1),
    onSettled() {
      for (const subject of change.subjects) void queryClient.invalidateQueries({ queryKey: [subject] });
    },
  });
  const plan = preview.data;
  const failure = applying.variables?.choice === choice ? applying.error : null;
  const isPointless = plan !== undefined && isEmpty(plan);
  const isHeldBack = !plan || (plan.needs_confirmation && acceptedId !== plan.id);

  const actions = (
    <>
      <Button data-autofocus disabled={applying.isPending} onClick={onClose}>
        {isPointless ? "Done" : "Cancel"}
      </Button>
      {!isPointless && (
        <Button
          variant={plan?.has_breaking_changes ? "danger" : "primary"}
          disabled={isHeldBack}
          busy={applying.isPending}
          onClick={() => plan && applying.mutate({ plan: plan.id, choice })}
        >
          {action}
        </Button>
      )}
    </>
  );
  return (
    <Dialog title={title} size="wide" actions={actions} onClose={applying.isPending ? undefined : onClose}>
      {children && <fieldset disabled={applying.isPending}>{children}</fieldset>}
      {isStale(failure) && (
        <Banner tone="warn" title="The plan has changed, so nothing was done">
          Something that it rested on changed while you were reading it. Check the new plan below.
        </Banner>
      )}
      {preview.isFetching && (
        <Row role="status">
          <Spinner />
          Working out what would change
        </Row>
      )}
      {preview.error && !preview.isFetching && <Refusal error={preview.error} onRetry={preview.refetch} />}
      {plan && (
        <PlanReport plan={plan}>
          {plan.needs_confirmation && !isPointless && (
            <Checkbox
              label="I have read the warnings"
              checked={!isHeldBack}
              onChange={(isOn) => setAcceptedId(isOn ? plan.id : undefined)}
            />
          )}
        </PlanReport>
      )}
      {!isStale(failure) && <FormError error={failure} />}
    </Dialog>
  );
}

function Refusal({ error, onRetry }: { error: Error; onRetry(): unknown }) {
  const mayPass = error instanceof ApiError && (error.isTemporary || error.code === "scan_pending");
  const retry = (
    <Button size="small" onClick={() => onRetry()}>
      Retry
    </Button>
  );
  return (
    <Banner tone="danger" title="Nothing was changed" action={mayPass && retry}>
      {messageOf(error)}
    </Banner>
  );
}
