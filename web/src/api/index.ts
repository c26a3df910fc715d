export { api, type Schemas, unwrap } from "./client";
export { ApiError, fieldError, messageOf } from "./errors";
export { queryClient } from "./queryClient";
export { apiFetch, signedOut } from "./transport";
export { upload } from "./upload";
