import { expect } from "@playwright/test";
import { projectOf } from "./support/lists";
import { checkScreen, controlsOf } from "./support/screen";
import { body, type Person, test } from "./support/stack";

async function waitingApproval({ api }: Person) {
  const waiting = async () => body(await api.GET("/api/v1/approvals")).items;
  await expect.poll(waiting).toHaveLength(1);
  return { id: (await waiting())[0]?.id ?? "" };
}

test("a project's workspace has a network, secrets and grants", async ({
  page,
  context,
  me,
  model,
  newPerson,
}) => {
  const { field, button, answer, choose } = controlsOf(page);
  const ben = await newPerson("Ben");
  const project = await projectOf(me, "Billing", [ben, "viewer"]);
  const chat = await me.chat(undefined, { project_id: project.id, title: "Tidy the build" });
  const hosts = async () =>
    body(await me.api.GET("/api/v1/workspaces")).items.find(({ id }) => id === chat.workspace_id)
      ?.allowed_hosts;
  const send = (text: string) =>
    me.api.POST("/api/v1/sessions/{id}/messages", { params: { path: chat }, body: { text } });
  model.on("Tidy", { calls: [["terminal", { command: "rm -r x" }]] });
  await send("Tidy up");
  await page.goto(`projects/${project.id}`);
  const row = page.getByRole("main").getByRole("link", { name: /Tidy the build/ });
  await expect(row).toContainText("Needs you");
  await checkScreen(page, "chats-needs-you");
  const path = await waitingApproval(me);
  await me.api.POST("/api/v1/approvals/{id}", { params: { path }, body: { decision: "session" } });
  await expect(row).not.toContainText("Needs you");

  await choose("Project actions", "Network and secrets");
  const grants = page.getByRole("table", { name: "Grants" });
  await expect(grants).toContainText(/Tidy the build.*Ana/);
  const radio = (name: RegExp) => page.getByRole("radio", { name });
  await radio(/^Closed/).check();
  await button("Save network").click();
  await expect.poll(hosts).toEqual([]);
  await expect(page.getByText("Network saved")).toBeVisible();
  await radio(/^Only these hosts/).check();
  await field("Hosts").fill("example.com\nnot^a^host");
  await button("Save network").click();
  await expect(page.getByRole("alert")).toContainText("not^a^host");
  await field("Hosts").fill("example.com, example.org\n");
  await button("Save network").click();
  await expect.poll(hosts).toEqual(["example.com", "example.org"]);

  await button("Add secret").click();
  await field("Name").fill("GIT TOKEN");
  await field("Value").fill("the-first-token");
  await answer("Save secret");
  await expect(field("Name")).toHaveAttribute("aria-invalid", "true");
  await checkScreen(page, "workspace-add-secret");
  await field("Name").fill("GIT_TOKEN");
  await answer("Save secret");
  await choose("Manage GIT_TOKEN", "Replace");
  await field("Value").fill("the-second-token");
  await answer("Save secret");
  await expect(field("Value")).toBeHidden();
  model.on("token", { calls: [["terminal", { command: "echo $GIT_TOKEN; echo $GIT_TOKEN | tr a-z A-Z" }]] });
  await me.chat("Show the token", { project_id: project.id });
  const output = model.requests.at(-1)?.messages.at(-1)?.content;
  expect(output).toContain("THE-SECOND-TOKEN");
  expect(output).not.toContain("the-second-token");
  await grants.scrollIntoViewIfNeeded();
  await checkScreen(page, "workspace-details");

  await ben.signIn(context);
  await page.reload();
  await expect(page.getByRole("main")).toContainText(/Only 2 hosts.*GIT_TOKEN.*Tidy the build/);
  await expect(page.getByRole("main").locator("button, input")).toHaveCount(0);
  await checkScreen(page, "workspace-viewer");

  await me.signIn(context);
  await page.reload();
  await choose("Manage GIT_TOKEN", "Remove");
  await answer("Remove secret");
  await expect(page.getByText("No secrets")).toBeVisible();
  await grants.getByRole("button", { name: /^Revoke/ }).click();
  await expect(page.getByText("Nothing is allowed in advance")).toBeVisible();
  await checkScreen(page, "workspace-empty");
  await send("Tidy again");
  await waitingApproval(me);
});

test("an admin chooses the search engine", { tag: "@full" }, async ({
  page,
  context,
  admin,
  newPerson,
  model,
}) => {
  const { field, button } = controlsOf(page);
  const stored = async () => body(await admin.api.GET("/api/v1/team/web-search"));
  const save = async (expected: object) => {
    await button("Save").click();
    await expect.poll(stored).toMatchObject(expected);
    await expect(button("Save")).toBeEnabled();
  };
  const radio = (name: RegExp) => page.getByRole("radio", { name });
  await (await newPerson("Olga", "admin")).signIn(context);
  try {
    await page.goto("settings/web-search");
    await radio(/^SearXNG/).check();
    await expect(page.getByText("STOA_ALLOW_PRIVATE")).toBeVisible();
    await field("Address").fill("nowhere");
    await button("Save").click();
    await expect(field("Address")).toHaveAttribute("aria-invalid", "true");
    await field("Address").fill(model.url);
    await save({ engine: "searxng", url: model.url });

    await radio(/^Brave/).check();
    await field("API key").fill("a-brave-key");
    await field("Address (optional)").fill(model.url);
    await save({ engine: "brave", has_key: true });
    await expect(page.getByText("Leave it empty to keep the stored key.")).toBeVisible();
    await expect(field("API key")).toHaveValue("");
    await checkScreen(page, "settings-web-search");
    await radio(/^Off/).check();
    await save({ engine: null, has_key: false });
  } finally {
    await admin.api.PUT("/api/v1/team/web-search", { body: { engine: null } });
  }
});
