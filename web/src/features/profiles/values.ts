import { useQuery } from "@tanstack/react-query";
import { EFFORT_LABELS } from "@/features/models/choices";
import { modelsQuery } from "@/features/models/queries";
import { POLICIES, type Profile, TOOLSET_LABELS } from "./wording";

export const FIELD_LABELS = {
  name: "Name",
  description: "Description",
  persona: "Persona",
  model_id: "Model",
  effort: "Reasoning effort",
  fallback_model_ids: "Fallback models",
  toolsets: "Tools",
  skills: "Skills",
  approval_policy: "Approvals",
  with_achievements: "Achievements",
};

export type FieldName = keyof typeof FIELD_LABELS;

/** What a person can set in a profile. */
export type Values = Required<Pick<Profile, FieldName>>;

export const BLANK: Values = {
  name: "",
  description: "",
  persona: "",
  model_id: null,
  effort: null,
  fallback_model_ids: [],
  toolsets: null,
  skills: null,
  approval_policy: "risky",
  with_achievements: false,
};

export function valuesOf(profile: Profile): Values {
  return Object.fromEntries(Object.entries(profile).filter(([field]) => field in BLANK)) as Values;
}

export function useModelName(): (id: string) => string {
  const models = useQuery(modelsQuery).data;
  return (id) => (models ? (models.find((model) => model.id === id)?.name ?? "A deleted model") : "…");
}

/** Says each of a profile's values in words. */
export function useWords(): (values: Values) => Record<FieldName, string> {
  const modelName = useModelName();
  const listed = (names: string[] | undefined) => (names ? names.join(", ") || "None" : "All");
  return (values) => ({
    name: values.name,
    description: values.description,
    persona: values.persona,
    model_id: values.model_id ? modelName(values.model_id) : "The default",
    effort: values.effort ? EFFORT_LABELS[values.effort] : "The default",
    fallback_model_ids: values.fallback_model_ids.map(modelName).join(", then ") || "None",
    toolsets: listed(values.toolsets?.map((name) => TOOLSET_LABELS[name])),
    skills: listed(values.skills ?? undefined),
    approval_policy: POLICIES.find(({ value }) => value === values.approval_policy)?.label ?? "",
    with_achievements: values.with_achievements
      ? "The agent is told of them"
      : "The agent is not told of them",
  });
}
