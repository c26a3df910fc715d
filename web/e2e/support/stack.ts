import { randomUUID } from "node:crypto";
import { type BrowserContext, test as base, expect } from "@playwright/test";
import createClient, { type Client } from "openapi-fetch";
import type { components, paths } from "../../src/api/schema";
import { MODEL_KEY, ScriptedModel } from "./model";
import { type Server, startServer } from "./server";

const PASSWORD = "a long enough password";
const ADMIN_EMAIL = "admin@example.com";

/** Someone with an account, and the API as they see it. A refused call throws. */
export interface Person {
  id: string;
  name: string;
  email: string;
  password: string;
  api: Client<paths>;
  /** Gives a browser this person's cookies. */
  signIn(context: BrowserContext): Promise<void>;
  /** Makes a chat and, given a text, sends it and waits for its run to end. */
  chat(
    text?: string,
    session?: components["schemas"]["NewSession"],
  ): Promise<components["schemas"]["Session"]>;
}

export function body<Body>({ data }: { data?: Body }): Body {
  if (data === undefined) throw new Error("The answer has no body.");
  return data;
}

function client(url: string, token?: string | null): Client<paths> {
  const api = createClient<paths>({
    baseUrl: url,
    headers: token ? { authorization: `Bearer ${token}` } : {},
  });
  api.use({
    async onResponse({ request, response }) {
      if (!response.ok) throw new Error(`${request.method} ${request.url}: ${await response.text()}`);
    },
  });
  return api;
}

async function person(url: string, email: string): Promise<Person> {
  const credentials = { email, password: PASSWORD };
  const { access_token, user } = body(await client(url).POST("/api/v1/auth/login", { body: credentials }));
  const api = client(url, access_token);
  return {
    ...user,
    password: PASSWORD,
    api,
    async signIn(context) {
      const options = { data: { ...credentials, cookies: true }, headers: { origin: new URL(url).origin } };
      await expect(await context.request.post(`${url}api/v1/auth/login`, options)).toBeOK();
    },
    async chat(text, session = {}) {
      const made = body(await api.POST("/api/v1/sessions", { body: session }));
      if (text === undefined) return made;
      const sent = await api.POST("/api/v1/sessions/{id}/messages", {
        params: { path: made },
        body: { text },
      });
      await api.GET("/api/v1/runs/{id}/events", {
        params: { path: { id: body(sent).run_id } },
        parseAs: "text",
      });
      return body(await api.GET("/api/v1/sessions/{id}", { params: { path: made } }));
    },
  };
}

interface TestFixtures {
  /** The model, with nothing scripted yet. */
  model: ScriptedModel;
  /** Makes another account. */
  newPerson(name: string, role?: "admin" | "member"): Promise<Person>;
  /** A new member, who is signed in in `page`. A test that does not ask for them is signed out. */
  me: Person;
}

interface WorkerFixtures {
  /** The phone's tests run under a sub-path, and the desk's at the root. */
  subPath: string;
  /** More variables for the server. A spec that overrides them gets a server of its own. */
  serverSettings: Record<string, string>;
  sharedModel: ScriptedModel;
  server: Server;
  admin: Person;
}

/** Tests on the real stack. Go to paths without a leading slash. An uncaught error fails the test. */
export const test = base.extend<TestFixtures, WorkerFixtures>({
  subPath: [
    ({ browserName: _ }, use, { project }) => use(project.name === "phone" ? "/team/stoa" : ""),
    { scope: "worker" },
  ],
  serverSettings: [{}, { scope: "worker" }],
  sharedModel: [
    async ({ browserName: _ }, use) => {
      const model = await new ScriptedModel().start();
      await use(model);
      model.stop();
    },
    { scope: "worker" },
  ],
  server: [
    async ({ subPath, serverSettings, sharedModel }, use) => {
      const server = await startServer(subPath, {
        STOA_ADMIN_EMAIL: ADMIN_EMAIL,
        STOA_ADMIN_PASSWORD: PASSWORD,
        STOA_MODEL_URL: sharedModel.url,
        STOA_MODEL_KEY: MODEL_KEY,
        STOA_MODEL: "scripted",
        // For the tests' own MCP servers and search engines.
        STOA_ALLOW_PRIVATE: "127.0.0.1",
        ...serverSettings,
      });
      await use(server);
      await server.stop();
    },
    { scope: "worker", timeout: 120_000 },
  ],
  admin: [
    async ({ server }, use) => {
      // An access token would expire before a long run of tests ends.
      const admin = await person(server.url, ADMIN_EMAIL);
      const { key } = body(await admin.api.POST("/api/v1/api-keys", { body: { name: "Tests" } }));
      await use({ ...admin, api: client(server.url, key) });
    },
    { scope: "worker" },
  ],
  model: [
    async ({ sharedModel }, use) => {
      await use(sharedModel);
      sharedModel.reset();
    },
    { auto: true },
  ],
  newPerson: ({ server, admin }, use) =>
    use(async (name, role = "member") => {
      const email = `${name.split(" ")[0]?.toLowerCase()}.${randomUUID().slice(0, 6)}@example.com`;
      await admin.api.POST("/api/v1/users", { body: { email, name, role, password: PASSWORD } });
      return person(server.url, email);
    }),
  me: async ({ newPerson, context }, use) => {
    const me = await newPerson("Ana");
    await me.signIn(context);
    await use(me);
  },
  baseURL: ({ server }, use) => use(server.url),
  page: async ({ page }, use) => {
    const errors: Error[] = [];
    page.on("pageerror", (error) => errors.push(error));
    await use(page);
    expect(errors).toEqual([]);
  },
});
