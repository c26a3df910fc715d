export { api, type Schemas, unwrap } from "./client";
export { ApiError, fieldError, messageOf } from "./errors";
export { allPages } from "./pages";
export { queryClient } from "./queryClient";
export { apiFetch, signedOut } from "./transport";
export { upload } from "./upload";
