import { useQuery } from "@tanstack/react-query";
import { Bot, ChevronDown, SlidersHorizontal, Target } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import type { GoalDialogProps } from "@/features/goals/GoalDialog";
import { EFFORT_LABELS } from "@/features/models/choices";
import { modelsQuery } from "@/features/models/queries";
import { formatTokens } from "@/lib/format";
import { useIsPhone } from "@/lib/media";
import { lazyPart } from "@/shell";
import { Button, IconButton, Picker, Popover, SkeletonLines } from "@/ui";
import { type Chosen, useAgent, useProfiles } from "./agent";
import styles from "./Composer.module.css";

const Options = lazyPart(
  () => import("../options/Options"),
  <SkeletonLines count={6} className={styles.loading} />,
);
const GoalDialog = lazyPart(() => import("@/features/goals/GoalDialog"));
const SCOPE_LABELS = { user: "Yours", project: "This project’s", team: "The team’s" };

type ChoiceButtonProps = ComponentProps<typeof Button> & {
  label: string;
  leading?: ReactNode;
  children: string;
};

export function ChoiceButton({ label, leading, children, ...button }: ChoiceButtonProps) {
  return (
    <Button variant="ghost" aria-label={`${label}: ${children}`} className={styles.choice} {...button}>
      {leading}
      <span className="truncate">{children}</span>
      <ChevronDown />
    </Button>
  );
}

export interface ChoicesProps {
  value: Chosen;
  /** Missing on the home page. */
  sessionId?: string;
  goal: Omit<GoalDialogProps, "onClose">;
  projectId: string | null;
  /** A run cannot change its workspace half-way. */
  isBusy?: boolean;
  onChange(change: Partial<Chosen>): void;
}

/** A chat's profile, model and goal, and behind one more button its effort, workspace and tools. */
export function Choices(props: ChoicesProps) {
  const { value, onChange } = props;
  const models = useQuery(modelsQuery).data ?? [];
  const profiles = useProfiles(props.projectId) ?? [];
  const { profile, model, effort } = useAgent(value);
  const [isSettingGoal, setIsSettingGoal] = useState(false);
  const isPhone = useIsPhone();
  const label = "Chat options";
  const showsEffort = !isPhone && effort;
  return (
    <>
      {!isPhone && profile && profiles.length > 1 && (
        <Picker
          label="Profile"
          searchLabel="Search profiles"
          placement="bottom-start"
          value={profile.id}
          options={profiles.map(({ id, name, description, scope }) => ({
            value: id,
            label: name,
            description,
            group: SCOPE_LABELS[scope.kind],
          }))}
          onChange={(profile_id) => onChange({ profile_id })}
          trigger={
            <ChoiceButton label="Profile" leading={<Bot />}>
              {profile.name}
            </ChoiceButton>
          }
        />
      )}
      {models.length > 0 && (
        <Picker
          label="Model"
          searchLabel="Search models"
          placement="bottom-start"
          value={model?.id}
          options={models.map(({ id, name, provider_name, context_window }) => ({
            value: id,
            label: name,
            group: provider_name,
            hint: context_window ? formatTokens(context_window) : undefined,
          }))}
          onChange={(model_id) => onChange({ model_id })}
          trigger={<ChoiceButton label="Model">{model?.name ?? "Choose"}</ChoiceButton>}
        />
      )}
      <Popover
        label={label}
        placement="bottom-start"
        trigger={
          showsEffort ? (
            <Button
              variant="ghost"
              icon={SlidersHorizontal}
              aria-label={`${label}: ${EFFORT_LABELS[showsEffort]}`}
            >
              {EFFORT_LABELS[showsEffort]}
            </Button>
          ) : (
            <IconButton icon={SlidersHorizontal} label={label} />
          )
        }
      >
        {(close) => (
          <Options
            {...props}
            onGoal={() => {
              close();
              setIsSettingGoal(true);
            }}
          />
        )}
      </Popover>
      {!isPhone && <IconButton icon={Target} label="Set a goal" onClick={() => setIsSettingGoal(true)} />}
      {isSettingGoal && <GoalDialog {...props.goal} onClose={() => setIsSettingGoal(false)} />}
    </>
  );
}
