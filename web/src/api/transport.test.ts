import { beforeEach, expect, it, vi } from "vitest";
import { appUrl } from "@/lib/urls";
import { apiFetch, signedOut } from "./transport";

const post = (path: string, body = "") =>
  apiFetch(new Request(appUrl(`api/v1/${path}`), { method: "POST", body }));
const problem = (status: number, code: string) =>
  Response.json({ code, detail: "No.", field: "email" }, { status });

/** Answers in the server's place, and returns the list of the paths asked for. */
function serve(answer: (path: string, request: Request) => Response | Promise<Response>): string[] {
  const paths: string[] = [];
  vi.stubGlobal("fetch", async (request: Request) => {
    const path = new URL(request.url).pathname.replace("/sub/api/v1/", "");
    paths.push(path);
    return answer(path, request);
  });
  return paths;
}

beforeEach(() => {
  document.head.innerHTML = '<base href="/sub/">';
  signedOut.set(false);
});

it("renews once for requests that fail together, and sends their bodies again", async () => {
  let isRenewed = false;
  const paths = serve(async (path, request) => {
    const isAccepted = isRenewed;
    if (path === "slow") await first;
    if (path !== "auth/refresh")
      return isAccepted ? new Response(await request.text()) : problem(401, "expired");
    isRenewed = true;
    return Response.json({});
  });
  const first = post("a", "one");
  const answers = await Promise.all([first, post("b", "two"), post("slow", "three")]);
  expect(await Promise.all(answers.map((answer) => answer.text()))).toEqual(["one", "two", "three"]);
  expect(paths.filter((path) => path === "auth/refresh")).toHaveLength(1);
});

it("is signed out when renewal is refused, until the next sign-in", async () => {
  const paths = serve((path) => (path === "auth/login" ? Response.json({}) : problem(401, "invalid_token")));
  await expect(post("a")).rejects.toMatchObject({ status: 401 });
  expect([paths, signedOut.get()]).toEqual([["a", "auth/refresh"], true]);
  await post("auth/login");
  expect(signedOut.get()).toBe(false);
});

it("does not take an outage during renewal for a sign-out", async () => {
  serve((path) =>
    path === "a" ? problem(401, "expired") : new Response("<h1>Bad gateway", { status: 502 }),
  );
  await expect(post("a")).rejects.toMatchObject({ code: "unexpected_answer", isTemporary: true });
  expect(signedOut.get()).toBe(false);
});

it("reports a wrong password without trying to renew", async () => {
  const paths = serve(() => problem(401, "wrong_credentials"));
  await expect(post("auth/login")).rejects.toMatchObject({
    code: "wrong_credentials",
    message: "No.",
    field: "email",
  });
  expect(paths).toEqual(["auth/login"]);
});

it("reports a lost network as temporary", async () => {
  serve(() => Promise.reject(new TypeError("Failed to fetch")));
  await expect(post("a")).rejects.toMatchObject({ code: "unreachable", isTemporary: true });
});

it("is signed out by an access proxy's redirect, which it neither follows nor renews after", async () => {
  const fetching = vi.fn(async () => ({ type: "opaqueredirect", status: 0, ok: false }));
  vi.stubGlobal("fetch", fetching);
  await expect(post("a")).rejects.toMatchObject({ status: 401, code: "proxy_sign_in" });
  expect(fetching).toHaveBeenCalledExactlyOnceWith(expect.any(Request), { redirect: "manual" });
  expect(signedOut.get()).toBe(true);
});
