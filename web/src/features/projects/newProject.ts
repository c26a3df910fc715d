import { attempt } from "@/shell";

/** Opens the form, whose code the first load does without. */
export const newProject = () =>
  attempt("The form could not be opened.", async () => (await import("./ProjectForm")).editProject());
