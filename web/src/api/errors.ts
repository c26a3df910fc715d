/** A refusal from the server, or the failure to reach it. `message` is written for people. */
export class ApiError extends Error {
  override name = "ApiError";

  constructor(
    /** 0 when there was no answer. */
    readonly status: number,
    /** Stable; compare this, never the message. */
    readonly code: string,
    message: string,
    /** The part of the request that is wrong. */
    readonly field?: string,
    /** The files that stand against a merge or an undo. */
    readonly paths: string[] = [],
  ) {
    super(message);
  }

  /** Whether the same request may well work later. */
  get isTemporary(): boolean {
    return [0, 408, 429, 502, 503, 504].includes(this.status);
  }
}

export function unreachable(): ApiError {
  return new ApiError(0, "unreachable", "The server could not be reached. Check your connection.");
}

/** A proxy's error page is not a problem document, so every part is optional. */
export async function errorFrom(response: Response): Promise<ApiError> {
  const problem: Record<string, unknown> | null = await response.json().catch(() => null);
  const text = (name: string) => (typeof problem?.[name] === "string" ? problem[name] : undefined);
  const detail = text("detail") ?? `The server answered with error ${response.status}.`;
  const paths = Array.isArray(problem?.paths) ? problem.paths.map(String) : [];
  return new ApiError(response.status, text("code") ?? "unexpected_answer", detail, text("field"), paths);
}

export function messageOf(error: unknown): string {
  return error instanceof ApiError ? error.message : "Something went wrong. Try again.";
}

/** For a field's `error`: the message, if the server blamed that field. */
export function fieldError(error: unknown, field: string): string | undefined {
  if (!(error instanceof ApiError) || error.field !== field) return undefined;
  // The server begins with the field's name in the API, which is not its label.
  return error.message.startsWith(`${field} `) ? `This${error.message.slice(field.length)}` : error.message;
}
