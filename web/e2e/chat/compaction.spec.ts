import { expect } from "@playwright/test";
import { checkScreen } from "../support/screen";
import { body, test } from "../support/stack";
import { button, conversation, expectIdle, said, say } from "./support";

test("a filling window offers Compact, and a full one is summarised by itself", async ({
  page,
  me,
  admin,
  model,
}) => {
  const provider_id = body(await admin.api.GET("/api/v1/models")).items[0]?.provider_id ?? "";
  const small = body(
    await admin.api.POST("/api/v1/models", { body: { name: "narrow", provider_id, context_window: 16_000 } }),
  );
  try {
    model.title = "They spoke of taxes.";
    model.on("first", { text: "Taxes are due in May. ".repeat(30), promptTokens: 10_000 });
    const chat = await me.chat("The first question", { title: "Taxes", model_id: small.id });
    await page.goto(`t/${chat.id}`);
    await page.getByRole("button", { name: /^Usage: 63%/ }).click();
    await page.getByLabel("Keep above all").fill("the dates");
    await checkScreen(page, "compact");
    await page.getByRole("button", { name: "Compact now" }).click();
    await expect(conversation(page)).toContainText("Summarise this chat, above all: the dates");
    const summaries = button(page, "Summary of earlier messages");
    await summaries.click();
    await expect(conversation(page)).toContainText("They spoke of taxes.");
    await expect(page.getByRole("button", { name: /^Usage: \d+%/ })).toBeHidden();
    await checkScreen(page, "compacted");

    model.on("second", { text: "Rates differ. ".repeat(1500), promptTokens: 15_000 });
    await say(page, "The second question");
    await expectIdle(page, 2);
    await say(page, "The third question");
    await expectIdle(page, 3);
    await expect(summaries).toHaveCount(2);
    expect(JSON.stringify(model.requests.at(-1))).not.toContain("The second question");
    await page.goto(`t/${chat.id}#m1`);
    await expect(said(page)).toContainText(["The first question", "The second question"]);
  } finally {
    await admin.api.DELETE("/api/v1/models/{id}", { params: { path: small } });
  }
});
