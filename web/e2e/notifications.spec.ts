import { createECDH, randomBytes } from "node:crypto";
import { expect, type Page } from "@playwright/test";
import { startReceiver } from "./support/receivers";
import { fire, scheduleOf } from "./support/schedules";
import { checkScreen, controlsOf } from "./support/screen";
import { test as base, body } from "./support/stack";

const test = base.extend<{ receiver: Awaited<ReturnType<typeof startReceiver>> }>({
  async receiver({ browserName: _ }, use) {
    const receiver = await startReceiver();
    await use(receiver);
    receiver.stop();
  },
});

/** A headless browser has no push service and refuses notifications, so both are played here. */
function imitatePushService(page: Page, endpoint: string) {
  const keys = {
    p256dh: createECDH("prime256v1").generateKeys("base64url"),
    auth: randomBytes(16).toString("base64url"),
  };
  return page.addInitScript(
    (given) => {
      const subscription = {
        endpoint: given.endpoint,
        toJSON: () => given,
        unsubscribe: async () => sessionStorage.removeItem("subscribed"),
      };
      Object.defineProperty(Notification, "permission", { value: "default" });
      Object.assign(Notification, { requestPermission: async () => "granted" });
      Object.assign(PushManager.prototype, {
        getSubscription: async () => (sessionStorage.getItem("subscribed") ? subscription : null),
        async subscribe() {
          sessionStorage.setItem("subscribed", "yes");
          return subscription;
        },
      });
    },
    { endpoint, keys },
  );
}

test("a result gives a toast and a badge, and is listed until it is read", async ({ page, me, model }) => {
  const { button } = controlsOf(page);
  model.on("Digest", {
    text: "Sales rose by **4%**. <img src=x> is just text.\n\n| Day | Sum |\n|---|--:|\n| Mon | 3 |",
  });
  model.on("Backup", { error: "The key has expired." });
  const [digest, backup] = [await scheduleOf(me, "Digest"), await scheduleOf(me, "Backup")];
  await page.goto("notifications");
  await expect(page.getByText("No notifications yet")).toBeVisible();
  await checkScreen(page, "notifications-empty");

  const main = page.getByRole("navigation", { name: "Main" });
  await main.getByRole("link", { name: "Board" }).click();
  const { run_id } = await fire(me, digest);
  await expect(main).toContainText("1 unread");
  await expect(button("Open")).toBeVisible();
  await checkScreen(page, "notification-toast");
  await button("Open").click();
  await expect(page).toHaveURL(new RegExp(`schedules/${digest.id}/runs/${run_id}$`));

  await page.goto("notifications");
  await fire(me, backup);
  await fire(me, digest);
  const items = page.getByRole("list", { name: "Notifications" }).getByRole("listitem");
  await expect(items).toHaveText([
    /Digest.*<img src=x>.*Day · Sum;\s+Mon · 3.*Unread/s,
    /Backup.*has expired.*Unread/,
    /Just now\s*$/,
  ]);
  await checkScreen(page, "notifications");
  await page.getByRole("radio", { name: "Unread" }).check();
  await expect(items).toHaveCount(2);
  await button("Mark all as read").click();
  await expect(page.getByText("You have read everything")).toBeVisible();
  await expect(main).not.toContainText("unread");
});

test("channels are chosen, and webhooks are added and tried", { tag: "@full" }, async ({
  page,
  me,
  receiver,
}) => {
  const { field, button, answer, dialog } = controlsOf(page);
  await page.goto("settings/notifications");
  await field("Someone mentions you: Webhook").setChecked(true);
  for (const channel of ["In app", "Push", "Email"])
    await field(`Someone mentions you: ${channel}`).setChecked(false);
  const chosen = async () => body(await me.api.GET("/api/v1/me/notifications")).choices;
  await expect.poll(chosen).toContainEqual({ kind: "mention", channels: ["webhook"] });
  await checkScreen(page, "notification-choices");

  await button("Add webhook").click();
  await field("Address").fill(`${receiver.url}/hook`);
  await field("Name").fill("Dashboard");
  await checkScreen(page, "webhook-add");
  await answer("Add webhook");
  await expect(dialog).toContainText("shown only this once");
  await checkScreen(page, "webhook-secret");
  await answer("Done");
  await me.api.POST("/api/v1/me/webhooks", {
    body: { url: `${receiver.url}/broken`, name: "Team chat", format: "slack" },
  });
  await page.reload();
  await button("Send a test to Dashboard").click();
  const deliveries = page.getByRole("list", { name: "Recent deliveries" }).getByRole("listitem");
  await expect(deliveries).toHaveText([/Delivered/]);
  await button("Send a test to Team chat").click();
  await expect(deliveries).toHaveText([/Retrying.*503/, /Delivered/]);
  await deliveries.last().scrollIntoViewIfNeeded();
  await checkScreen(page, "deliveries");
  await button("Remove Team chat").click();
  await answer("Remove webhook");
  await expect(page.getByRole("list", { name: "Webhooks" }).getByRole("listitem")).toHaveText([/Dashboard/]);
});

test.describe(() => {
  test.use({ serviceWorkers: "allow" });

  test("push is offered once, and a pressed one opens its page", { tag: "@full" }, async ({
    page,
    context,
    me,
    server,
    receiver,
  }) => {
    const { field, button } = controlsOf(page);
    await imitatePushService(page, `${receiver.url}/push`);
    await page.goto("schedules/new?template=summary");
    await expect(button("Create schedule")).toBeVisible();
    await expect(button("Turn on push")).toBeHidden();
    await button("Create schedule").click();
    await expect(button("Turn on push")).toBeVisible();
    await checkScreen(page, "push-offer");
    await button("Turn on push").click();
    await expect(page.getByText("Push is on for this device")).toBeVisible();

    await page.goto("settings/notifications");
    await expect(field("Push on this device")).toBeChecked();
    await page.getByRole("button", { name: /^Send a test to/ }).click();
    await expect.poll(() => receiver.received.map(({ path }) => path)).toEqual(["/push"]);
    await checkScreen(page, "push-on");
    await field("Push on this device").click();
    await expect(page.getByRole("list", { name: "Devices" })).toBeHidden();
    expect(body(await me.api.GET("/api/v1/me/push-subscriptions")).items).toEqual([]);

    const [worker] = context.serviceWorkers();
    if (!worker) throw new Error("The service worker is not running.");
    await worker.evaluate(
      `registration.showNotification = async (title, options) => { self.shown = { title, ...options } }`,
    );
    const devtools = await context.newCDPSession(page);
    const registrationId = new Promise<string>((found) =>
      devtools.on(
        "ServiceWorker.workerRegistrationUpdated",
        ({ registrations: [first] }) => first && found(first.registrationId),
      ),
    );
    await devtools.send("ServiceWorker.enable");
    const pushed = {
      id: crypto.randomUUID(),
      kind: "test",
      title: "Digest",
      text: "Sales rose.",
      path: "schedules",
    };
    await devtools.send("ServiceWorker.deliverPushMessage", {
      origin: new URL(server.url).origin,
      registrationId: await registrationId,
      data: JSON.stringify(pushed),
    });
    await expect
      .poll(() => worker.evaluate("self.shown"))
      .toMatchObject({ title: "Digest", body: "Sales rose.", tag: pushed.id });
    await worker.evaluate(
      `dispatchEvent(Object.assign(new Event("notificationclick"), { notification: { ...shown, close() {} }, waitUntil: (it) => it.catch(() => {}) }))`,
    );
    await expect(page).toHaveURL(`${server.url}schedules`);
  });
});
