import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect } from "@playwright/test";
import type { components } from "../src/api/schema";
import { test as base, signInWithPassword } from "./support/company";
import { checkScreen, controlsOf } from "./support/screen";
import { BINARY } from "./support/server";
import { body } from "./support/stack";

const SECRET = "the-client-secret";

interface Provider {
  issuer: string;
  /** Whom it signs in next. */
  vouchFor(claims: object): Promise<void>;
  /** Has Stoa use it. */
  connect(settings?: Partial<components["schemas"]["SsoSettings"]>, secret?: string): Promise<void>;
}

const test = base.extend<{ provider: Provider }>({
  async provider({ front, admin, context }, use) {
    const script = ["../tests/node/identity-provider.mjs", `${front.url}api/v1/auth/sso/callback`];
    const child = spawn(process.execPath, script, { stdio: ["ignore", "pipe", "ignore"] });
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    const issuer: string | undefined = (await lines.next()).value;
    if (!issuer) throw new Error("The identity provider did not start. Run `npm ci` in tests/node.");
    await use({
      issuer,
      async vouchFor(claims) {
        // It would otherwise remember whom it signed in last.
        await context.clearCookies({ name: /^_session/ });
        await fetch(`${issuer}/next`, {
          method: "POST",
          body: JSON.stringify({ email_verified: true, ...claims }),
        });
      },
      async connect(more, client_secret = SECRET) {
        const settings = {
          issuer,
          client_id: "stoa",
          label: "Acme ID",
          allowed_domains: ["example.com"],
          ...more,
        };
        await admin.api.PUT("/api/v1/team/sso", { body: { settings, client_secret } });
      },
    });
    await admin.api.DELETE("/api/v1/team/sso");
    if (child.kill()) await once(child, "exit");
  },
});

test("an admin sets it up, tries it, and turns passwords off and on", { tag: "@full" }, async ({
  page,
  context,
  front,
  provider,
  admin,
  newPerson,
}) => {
  const olga = await newPerson("Olga", "admin");
  await olga.signIn(context);
  const { field, button, answer } = controlsOf(page);
  const passwords = page.getByRole("switch", { name: "Allow passwords" });
  const stored = async () => body(await admin.api.GET("/api/v1/team/sso"));
  await page.goto("settings/sso");
  await expect(page.getByText(`${front.url}api/v1/auth/sso/callback`)).toBeVisible();
  await checkScreen(page, "sso-off");
  await field("Name").fill("Acme ID");
  await field("Issuer address").fill(`${provider.issuer}/wrong`);
  await field("Client ID").fill("stoa");
  await field("Client secret").fill(SECRET);
  await button("Turn on single sign-on").click();
  await expect(field("Email domains")).toBeFocused();
  await field("Email domains").fill("@Example.com, example.org");
  await field("Groups").fill("cn=Field staff,o=Acme\n");
  await button("Turn on single sign-on").click();
  await expect(page.getByRole("alert")).toContainText("did not answer as an OpenID provider");
  await checkScreen(page, "sso-wrong-issuer");
  await field("Issuer address").fill(provider.issuer);
  await button("Turn on single sign-on").click();
  await expect(field("Email domains")).toHaveValue("example.com, example.org");
  await expect(field("Client secret")).toHaveValue("");
  await field("Groups claim").fill("groups");
  await button("Save").click();
  await expect.poll(stored).toMatchObject({
    has_secret: true,
    settings: { groups_claim: "groups", allowed_groups: ["cn=Field staff,o=Acme"] },
  });

  await passwords.click();
  await answer("Turn passwords off");
  await expect(page.getByRole("alert")).toContainText("could lock you out");
  await expect(passwords).toBeChecked();
  await checkScreen(page, "sso-on");
  await provider.vouchFor({ sub: "olga", email: olga.email, email_verified: false });
  await button("Try signing in").click();
  await expect(page.getByRole("alert")).toContainText("has not verified your email address");
  await checkScreen(page, "sso-try-refused");
  await page.getByRole("link", { name: "Go back" }).click();
  await provider.vouchFor({ sub: "olga", email: olga.email });
  await button("Try signing in").click();
  await expect(page.getByText("You have signed in through single sign-on.")).toBeVisible();
  await passwords.click();
  await answer("Turn passwords off");
  await expect.poll(stored).toMatchObject({ settings: { passwords_off: true } });

  await page.goto("settings/people");
  await expect(page.getByRole("row", { name: olga.email })).toContainText("Acme ID");
  await expect(button("Add person")).toBeHidden();
  await context.clearCookies();
  await page.goto("settings/sso");
  await expect(button("Sign in with Acme ID")).toBeVisible();
  await expect(field("Password")).toBeHidden();
  await checkScreen(page, "sign-in-sso-only");
  await button("Sign in with Acme ID").click();
  await expect(passwords).not.toBeChecked();
  await passwords.click();
  await expect.poll(stored).toMatchObject({ has_secret: true, settings: { passwords_off: false } });
  await button("Turn off").click();
  await answer("Turn off");
  await expect(field("Issuer address")).toHaveValue("");
});

test("a newcomer ends at the page that they wanted, with their groups' role and no password", async ({
  page,
  context,
  front,
  provider,
}) => {
  await provider.connect({ admin_groups: ["ops"] });
  const { button, field, dialog } = controlsOf(page);
  const wanted = `${front.url}settings/activity?category=sign_in&q=single+sign-on`;
  await page.goto(wanted);
  await provider.vouchFor({ sub: "nia", email: "nia@elsewhere.test", name: "Nia Park" });
  await button("Sign in with Acme ID").click();
  await expect(page.getByRole("alert")).toContainText("not in a domain or a group");
  await expect(field("Password")).toBeVisible();
  await checkScreen(page, "sign-in-sso-refused");

  await provider.vouchFor({ sub: "nia", email: "nia@elsewhere.test", name: "Nia Park", groups: ["ops"] });
  await button("Sign in with Acme ID").click();
  await expect(page.getByRole("list", { name: "Activity" })).toContainText("Nia Park");
  await expect(page).toHaveURL(wanted);
  await page.goto("settings/account");
  await expect(page.getByText("You sign in with Acme ID.")).toBeVisible();
  await expect(button("Change password")).toBeHidden();
  await checkScreen(page, "account-sso");

  await page.goto("settings/people");
  await expect(page.getByRole("row", { name: /Nia Park/ })).toContainText("Admin");
  await context.request.post("api/v1/auth/logout", { headers: { origin: new URL(front.url).origin } });
  await dialog.getByRole("button", { name: "Sign in with Acme ID" }).click();
  await expect(dialog).toBeHidden();
  await expect(page.getByRole("row", { name: /Nia Park/ })).toBeVisible();
});

test("each refusal is put in plain words", { tag: "@full" }, async ({
  page,
  context,
  provider,
  admin,
  newPerson,
}) => {
  const [ben, cleo] = [await newPerson("Ben"), await newPerson("Cleo")];
  await admin.api.PATCH("/api/v1/users/{id}", { params: { path: cleo }, body: { disabled: true } });
  await provider.connect();
  const signInAs = async (claims: object) => {
    await provider.vouchFor(claims);
    await page.getByRole("button", { name: "Sign in with Acme ID" }).click();
  };
  const alert = page.getByRole("alert");
  await page.goto("settings/account");
  await signInAs({ sub: "ben", email: ben.email });
  await expect(page.getByLabel("Name", { exact: true })).toHaveValue("Ben");
  await context.clearCookies();
  await page.goto("settings/api-keys");

  for (const [claims, words] of [
    [{ sub: "nobody" }, "gave no email address"],
    [{ sub: "new", email: "new@example.com", email_verified: false }, "has not verified"],
    [{ sub: "not-ben", email: ben.email }, "not linked to you"],
    [{ sub: "cleo", email: cleo.email }, "has been disabled"],
  ] as const) {
    await signInAs(claims);
    await expect(alert).toContainText(words);
  }
  await provider.connect({}, "a-replaced-secret");
  await signInAs({ sub: "ben", email: ben.email });
  await expect(alert).toContainText("did not complete the sign-in");
  await page.goto("api/v1/auth/sso/callback?code=old&state=old");
  await expect(alert).toContainText("took too long");
  await page.goto("login?sso_error=Call+this+number");
  await expect(alert).toHaveText("Single sign-on did not work. Try again.");

  await signInWithPassword(page, ben);
  await expect(page.getByRole("heading", { name: "Your keys" })).toBeVisible();
});

test("an invitation is accepted through the provider", { tag: "@full" }, async ({
  page,
  provider,
  admin,
}) => {
  await provider.connect();
  const invitation = { email: "ida@example.com", role: "admin" } as const;
  await page.goto(body(await admin.api.POST("/api/v1/invitations", { body: invitation })).url);
  await provider.vouchFor({ sub: "ida", email: invitation.email, name: "Ida" });
  await page.getByRole("button", { name: "Sign in with Acme ID" }).click();
  await expect(page.getByRole("navigation", { name: "Main" })).toBeVisible();
  expect(body(await admin.api.GET("/api/v1/users")).items).toContainEqual(
    expect.objectContaining({ ...invitation, has_password: false }),
  );
});

test("an admin whom a wrong secret has locked out gets back in from the server's command line", {
  tag: "@full",
}, async ({ page, context, front, server, provider, newPerson }) => {
  const pia = await newPerson("Pia", "admin");
  const { button, field, answer } = controlsOf(page);
  const passwords = page.getByRole("switch", { name: "Allow passwords" });
  await provider.connect();
  await provider.vouchFor({ sub: "pia", email: pia.email });
  await page.goto("settings/sso");
  await button("Sign in with Acme ID").click();
  await passwords.click();
  await answer("Turn passwords off");
  await expect.poll(async () => body(await pia.api.GET("/api/v1/auth/methods")).passwords).toBe(false);
  await provider.connect({ passwords_off: true }, "a-mistyped-secret");
  await context.clearCookies();
  await page.reload();
  await button("Sign in with Acme ID").click();
  await expect(page.getByRole("alert")).toContainText("did not complete the sign-in");

  const env = { STOA_DATA_DIR: join(server.root, "../data"), STOA_PUBLIC_URL: front.url };
  await page.goto(execFileSync(BINARY, ["reset-password", pia.email], { env, encoding: "utf8" }).trim());
  await field("New password").fill("the way back in");
  await button("Set password and sign in").click();
  await expect(page.getByRole("navigation", { name: "Main" })).toBeVisible();
  await page.goto("settings/sso");
  await expect(passwords).not.toBeChecked();
});
