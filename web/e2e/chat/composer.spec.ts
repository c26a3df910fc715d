import { expect, type Route } from "@playwright/test";
import { finishAnimations } from "../support/checks";
import { projectOf } from "../support/lists";
import { checkScreen } from "../support/screen";
import { body, test } from "../support/stack";
import {
  button,
  conversation,
  expectIdle,
  field,
  openChatId,
  openFiles,
  said,
  say,
  storedRequests,
} from "./support";

test("a chat has its own model, effort and workspace, by picker or by command", async ({
  page,
  me,
  admin,
  model,
}) => {
  const [known] = body(await admin.api.GET("/api/v1/models")).items;
  const priced = { name: "Sonnet-Priced", context_window: 200_000, prices: { input: 3, output: 15 } };
  const added = body(
    await admin.api.POST("/api/v1/models", { body: { ...priced, provider_id: known?.provider_id ?? "" } }),
  );
  const notes = body(await me.api.POST("/api/v1/workspaces", { body: { name: "Notes" } }));
  await page.goto("");
  await button(page, "Model: scripted").click();
  await page.getByRole("combobox", { name: "Search models" }).fill("sonnet");
  await expect(page.getByRole("group", { name: known?.provider_name }).getByRole("option")).toHaveCount(1);
  await checkScreen(page, "chat-models");
  await page.getByRole("option", { name: /Sonnet-Priced/ }).click();
  await button(page, "Chat options").click();
  await page.getByRole("combobox", { name: "Reasoning effort" }).selectOption("High");
  await page.getByRole("combobox", { name: "Workspace" }).selectOption("Notes");
  await checkScreen(page, "chat-options");
  await page.keyboard.press("Escape");
  await say(page, "/etc/hosts is what?");
  await expectIdle(page, 1);
  expect(model.requests).toMatchObject([{ model: "Sonnet-Priced", reasoning_effort: "high" }]);
  await expect(conversation(page)).toContainText("Sonnet-Priced · 1.28k tokens · $0.0048");
  const params = { path: { id: openChatId(page) } };
  expect(body(await me.api.GET("/api/v1/sessions/{id}", { params })).workspace_id).toBe(notes.id);
  await admin.api.PATCH("/api/v1/models/{id}", { params: { path: added }, body: { context_window: 2000 } });
  await expect(page.getByRole("img", { name: /Context used: 6\d%/ })).toBeVisible();

  await button(page, "Model: Sonnet-Priced").click();
  await expect(page.getByRole("option", { name: /Sonnet-Priced/ })).toBeInViewport();
  await page.keyboard.press("Escape");

  await field(page).fill("/");
  await expect(page.getByRole("option", { name: /\/usage/ })).toBeAttached();
  await checkScreen(page, "chat-commands");
  await field(page).pressSequentially("mo");
  await expect(page.getByRole("option")).toHaveCount(1);
  await field(page).press("Tab");
  await expect(field(page)).toHaveValue("/model ");
  await page
    .getByRole("option", { name: /^scripted/ })
    .first()
    .click();
  await button(page, "Send").click();
  await expect(button(page, "Model: scripted")).toBeVisible();
  await say(page, "/title <b>Hosts</b>");
  await expect(page.getByText("The title is now “<b>Hosts</b>”.")).toBeVisible();
  await expect(page).toHaveTitle("<b>Hosts</b> · Stoa");
  await field(page).fill("/workspace zzz");
  await button(page, "Send").click();
  await expect(page.getByRole("alert")).toContainText("zzz");
  await expect(field(page)).toHaveValue("/workspace zzz");
  await say(page, "/help");
  await expect(page.getByRole("definition").getByText("Send the last message again")).toBeVisible();
  await checkScreen(page, "chat-notice");
  await say(page, "/unknown words");
  await expectIdle(page, 2);
  await expect(said(page).last()).toContainText("/unknown words");
  model.title = "They spoke of hosts.";
  await say(page, "/compact hosts");
  await expect(page.getByText("Summarise this chat, above all: hosts")).toBeVisible();
  await expect(page.getByText("Summary of earlier messages")).toBeVisible();
  await expect(button(page, "Stop")).toBeHidden();
  await field(page).fill("/clear");
  const question = page.getByRole("alertdialog").filter({ hasText: "for everyone" });
  for (const answer of ["Cancel", "Run /clear"]) {
    await expect(conversation(page)).toContainText("/unknown words");
    await button(page, "Send").click();
    await question.getByRole("button", { name: answer }).click();
  }
  await expect(conversation(page)).toContainText("Cleared by Ana");
  await expect(conversation(page)).not.toContainText("/unknown words");
  await say(page, "/new");
  await expect(page.getByText("No messages yet")).toBeVisible();

  // Choices that are deleted before the first message are dropped.
  const spare = body(await me.api.POST("/api/v1/workspaces", { body: { name: "Spare" } }));
  await page.goto("");
  await button(page, "Model: scripted").click();
  await page.getByRole("option", { name: /Sonnet-Priced/ }).click();
  await button(page, "Chat options").click();
  await page.getByRole("combobox", { name: "Workspace" }).selectOption("Spare");
  await me.api.DELETE("/api/v1/workspaces/{id}", { params: { path: spare } });
  await expect(page.getByRole("option", { name: "Spare" })).not.toBeAttached();
  await page.keyboard.press("Escape");
  await admin.api.DELETE("/api/v1/models/{id}", { params: { path: added } });
  await expect(button(page, "Model: scripted")).toBeVisible();
  await say(page, "Still there?");
  await expectIdle(page, 1);
});

test("what is typed outlasts a slow start and the loss of its chat", { tag: "@full" }, async ({
  page,
  me,
}) => {
  const project = await projectOf(me, "Billing");
  /** Presses Send, and holds the request that makes the chat. */
  async function startSlowly(text: string) {
    await field(page).fill(text);
    return new Promise<Route>((held) => {
      void page
        .route(/v1\/sessions$/, (route) =>
          route.request().method() === "POST" ? held(route) : route.continue(),
        )
        .then(() => button(page, "Send").click());
    });
  }
  await page.goto(`?project=${project.id}`);
  const first = await startSlowly("First");
  await field(page).pressSequentially(" and then");
  await first.continue();
  await expectIdle(page, 1);
  await expect(field(page)).toHaveValue("and then");
  await field(page).press("Escape");
  await expect(page.getByRole("main")).toBeFocused();

  const params = { path: { id: openChatId(page) } };
  await me.api.PATCH("/api/v1/sessions/{id}", { params, body: { archived: true } });
  await expect(button(page, "Restore")).toBeVisible();
  await expect(page.getByRole("main").getByText("Billing")).toBeVisible();
  await checkScreen(page, "chat-archived");
  await button(page, "Restore").click();
  await expect(page.getByText("Chat restored")).toBeVisible();
  await finishAnimations(page);
  const toast = await page.getByText("Chat restored").locator("..").boundingBox();
  const content = await page.locator("main > header + *").boundingBox();
  if (!toast || !content) throw new Error("Both must be drawn.");
  expect(
    toast.y + toast.height <= content.y || toast.x + toast.width <= content.x,
    "it covers no content",
  ).toBe(true);
  await openFiles(page);
  await expect(page.getByText(/^Workspace: \w/)).toBeVisible();
  await checkScreen(page, "chat-files-empty");
  await me.api.DELETE("/api/v1/sessions/{id}", { params });
  await expect(page.getByRole("region", { name: "Your unsent text" })).toContainText("and then");
  await checkScreen(page, "chat-gone");

  await page.getByRole("link", { name: "Go home" }).click();
  await expect(field(page)).toHaveValue("");
  const second = await startSlowly("Second");
  await page.getByRole("link", { name: "Chats", exact: true }).click();
  await expect(page).toHaveURL("chats");
  const sent = page.waitForResponse(/\/messages$/);
  await second.continue();
  await sent;
  await expect(page).toHaveURL("chats");
});

test("files are attached by button, paste and drop, and a photo is shrunk", { tag: "@full" }, async ({
  page,
  me,
  model,
}) => {
  await page.goto("");
  const choosing = page.waitForEvent("filechooser");
  await button(page, "Attach files").click();
  await (await choosing).setFiles(
    ["notes.txt", "wrong.txt"].map((name) => ({
      name,
      mimeType: "text/plain",
      buffer: Buffer.from("Buy figs"),
    })),
  );
  await button(page, "Remove wrong.txt").click();
  await page.route(/attachments\?/, (route) => route.abort(), { times: 1 });
  await field(page).fill("Read this");
  await button(page, "Send").click();
  await expect(page.getByRole("list", { name: "Attachments" })).toContainText("could not be reached");
  await expect(field(page)).toHaveValue("Read this");
  await button(page, "Send").click();
  await expectIdle(page, 1);
  expect(JSON.stringify(model.requests[0]?.messages)).toContain("Buy figs");
  expect(body(await me.api.GET("/api/v1/sessions")).items).toHaveLength(1);

  let letArrive = () => {};
  const mayArrive = new Promise<void>((resolve) => {
    letArrive = resolve;
  });
  await page.route(/attachments\?/, (route) => mayArrive.then(() => route.continue()));
  const photoBytes = await field(page).evaluate(async (area) => {
    const canvas = new OffscreenCanvas(2600, 1300);
    const noise = new ImageData(canvas.width, canvas.height);
    const pixels = new Uint32Array(noise.data.buffer);
    for (let at = 0; at < pixels.length; at += 1) pixels[at] = 0xff000000 | (Math.random() * 0xffffff);
    canvas.getContext("2d")?.putImageData(noise, 0, 0);
    const photo = await canvas.convertToBlob({ type: "image/jpeg", quality: 1 });
    const [clipboardData, dataTransfer] = [new DataTransfer(), new DataTransfer()];
    clipboardData.items.add(new File([photo], "photo.jpeg", { type: photo.type }));
    dataTransfer.items.add(new File(["a,b"], "table.csv"));
    area.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    area.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    return photo.size;
  });
  await expect(page.getByRole("progressbar", { name: /^Uploading/ })).toHaveCount(2);
  await checkScreen(page, "chat-uploading");
  await button(page, "Send").click();
  letArrive();
  await expectIdle(page, 2);
  const picture = conversation(page).getByRole("img", { name: "photo.jpg" });
  await picture.scrollIntoViewIfNeeded();
  await expect(picture).toHaveJSProperty("naturalWidth", 2000);
  const [photo, table] = (await storedRequests(me, openChatId(page)))[1]?.attachments ?? [];
  expect([photoBytes > 3_500_000, (photo?.bytes ?? Infinity) < 3_500_000, table?.name]).toEqual([
    true,
    true,
    "table.csv",
  ]);
  await checkScreen(page, "chat-attached");
});

test("keys follow the person's setting, and speech goes in and out", { tag: "@phone" }, async ({
  page,
  me,
  model,
  isMobile,
}) => {
  // A headless browser has neither a microphone nor a voice.
  await page.addInitScript(() => {
    class Recognition {
      onresult?(event: object): void;
      onend?(): void;
      start = () => this.onresult?.({ results: [[{ transcript: "and spoken" }]] });
      stop = () => this.onend?.();
      abort() {}
    }
    Object.assign(window, { SpeechRecognition: Recognition });
    speechSynthesis.speak = ({ text }) => document.body.setAttribute("data-spoken", text);
  });
  const { id } = await me.chat();
  await page.goto(`t/${id}`);
  await field(page).fill("Typed");
  await button(page, "Dictate").click();
  await expect(field(page)).toHaveValue("Typed and spoken");
  await expect(button(page, "Dictate")).toHaveAttribute("aria-pressed", "false");
  await page.reload();
  await expect(field(page)).toHaveValue("Typed and spoken");

  model.on("Typed", { text: "Said **aloud**." });
  await field(page).dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await field(page).press("End");
  await field(page).press(isMobile ? "Enter" : "Shift+Enter");
  await expect(field(page)).toHaveValue("Typed and spoken\n");
  await field(page).press(isMobile ? "Control+Enter" : "Enter");
  await expectIdle(page, 1);
  await button(page, "Read aloud").click();
  await expect(page.locator("body")).toHaveAttribute("data-spoken", "Said aloud.");
  await field(page).press("ArrowUp");
  await expect(page.getByRole("textbox", { name: "Your message" })).toBeFocused();
  await page.keyboard.press("Escape");

  await me.api.PATCH("/api/v1/me/settings", { body: { send_key: "mod_enter" } });
  await page.reload();
  await expectIdle(page, 1);
  model.on("Wait", { text: "Waiting here", holdAfter: 1 });
  await field(page).fill("Wait");
  await field(page).press("Enter");
  await expect(field(page)).toHaveValue("Wait\n");
  await field(page).press("Control+Enter");
  await expect(conversation(page)).toContainText("Waiting");
  await field(page).press("Control+.");
  await expect(conversation(page)).toContainText("Stopped by Ana");
  model.on("Again", { text: "Holding on", holdAfter: 1 });
  await say(page, "Again");
  await button(page, "Stop").click();
  await expect(isMobile ? page.getByRole("main") : field(page)).toBeFocused();
});

test("without a model, the home page says who can connect one", { tag: "@full" }, async ({
  page,
  context,
  me,
  admin,
}) => {
  await context.route(/api\/v1\/(models|providers)/, (route) =>
    route.fulfill({ json: { items: [], next_cursor: null } }),
  );
  await page.goto("");
  await expect(page.getByRole("heading", { name: me.name })).toBeVisible();
  await expect(page.getByText("Ask an admin to connect one")).toBeVisible();
  await admin.signIn(context);
  await page.reload();
  const connect = page.getByRole("link", { name: "Connect a model" });
  await expect(connect).toBeVisible();
  await checkScreen(page, "chat-no-model");
  await connect.click();
  await expect(page.getByText("No provider yet")).toBeVisible();
  await checkScreen(page, "settings-models-empty");
});
