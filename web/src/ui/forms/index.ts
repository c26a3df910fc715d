// Apart from `@/ui`, all of which is in the first load.
export { DropZone } from "./DropZone";
export { Form, FormDialog, FormError, useFields, VERBATIM } from "./Form";
export { IdSelect } from "./IdSelect";
export { Loaded } from "./Loaded";
export { RowMenu } from "./RowMenu";
export { useChange } from "./useChange";
