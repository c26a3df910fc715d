import { expect, type Page } from "@playwright/test";
import { checkScreen } from "../support/screen";
import { body, test } from "../support/stack";
import { button, conversation, field, openFiles, said, say } from "./support";

const MAX_NODES = 3000;

const answer = (number: number) =>
  `Answer ${number} has **bold** and \`code\`.\n\n- one\n- two\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n\`\`\`js\nconst n = ${number};\n\`\`\``;

/** Scrolls in steps. Says how far a row ever strayed from where the step should have put it, and the most nodes seen. */
function travel(page: Page, step: number, until: string) {
  return conversation(page).evaluate(
    async (box, { step, until }) => {
      const frame = () => new Promise(requestAnimationFrame);
      let [strayed, nodes] = [0, 0];
      while (!box.textContent?.includes(until)) {
        const row = [...box.querySelectorAll("[data-row]")].find(
          (it) => it.getBoundingClientRect().top > 100,
        );
        const [top = 0, before] = [row?.getBoundingClientRect().top, box.scrollTop];
        box.scrollTop += step;
        const expected = top - (box.scrollTop - before);
        await frame();
        await frame();
        strayed = Math.max(strayed, Math.abs((row?.getBoundingClientRect().top ?? 0) - expected));
        const walker = document.createTreeWalker(document);
        let count = 0;
        while (walker.nextNode()) count += 1;
        nodes = Math.max(nodes, count);
      }
      return { strayed, nodes };
    },
    { step, until },
  );
}

test("a chat of 2,000 messages opens anywhere, pages both ways and stays small", { tag: "@full" }, async ({
  page,
  me,
  model,
  hasTouch,
}) => {
  const messages = Array.from({ length: 2000 }, (_, index) =>
    index % 2
      ? { role: "assistant" as const, text: answer(index + 1) }
      : { role: "user" as const, text: `Question ${index + 1}.` },
  );
  const { id } = body(await me.api.POST("/api/v1/sessions/import", { body: { title: "Long", messages } }));
  await page.goto(`t/${id}#m1000`);
  const hit = conversation(page).locator("[aria-current]");
  await expect(hit).toContainText("Answer 1000 ");
  await expect(hit.getByText("Answer 1000")).toBeInViewport();
  await checkScreen(page, "chat-hit");

  const editor = page.getByRole("textbox", { name: "Your message" });
  await said(page).filter({ hasText: "Question 999." }).getByRole("button", { name: "Edit message" }).click();
  await editor.fill("Half a thought");

  for (const [step, until] of [
    [-900, "Question 935."],
    [900, "Question 1061."],
  ] as const) {
    const { strayed, nodes } = await travel(page, step, until);
    expect(strayed).toBeLessThan(2);
    expect(nodes).toBeLessThan(MAX_NODES);
  }

  // The edit outlives its row, and Back returns to the place.
  await expect(editor).toHaveCount(0);
  await travel(page, -900, "Question 997.");
  await expect(editor).toHaveValue("Half a thought");
  await editor.press("Escape");
  if (!hasTouch) await expect(field(page)).toBeFocused();
  await travel(page, -900, "Question 975.");
  const read = said(page).filter({ hasText: "Question 977." });
  await read.evaluate((it) => it.scrollIntoView());
  await openFiles(page);
  await page.goBack();
  await expect(read).toBeInViewport();
  const left = await read.boundingBox();
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("option", { name: "Files", exact: true }).click();
  await expect(conversation(page)).toBeHidden();
  await page.goBack();
  await expect.poll(async () => (await read.boundingBox())?.y).toBeCloseTo(left?.y ?? 0, -0.5);

  await button(page, "Latest").click();
  await expect(button(page, "Copy reply").last()).toBeInViewport();
  await expect(said(page).last()).toContainText("Question 1999.");

  // A reader who has scrolled up is left where they are.
  model.on("more", { text: `Start ${"\n\nand on".repeat(40)}\n\nFinish`, holdAfter: 1 });
  await say(page, "Say more");
  await expect(conversation(page).getByText("Start", { exact: true })).toBeInViewport();
  await conversation(page).evaluate((box) => box.scrollBy(0, -300));
  await expect(button(page, "New messages")).toBeVisible();
  const place = await said(page).filter({ hasText: "Question 1999." }).boundingBox();
  model.release();
  await expect(button(page, "Stop")).toBeHidden();
  expect((await said(page).filter({ hasText: "Question 1999." }).boundingBox())?.y).toBeCloseTo(
    place?.y ?? 0,
    -0.5,
  );
  await button(page, "Latest").click();
  await expect(conversation(page).getByText("Finish")).toBeInViewport();

  // An edit made elsewhere, before the place being read, takes that place away.
  await page.evaluate(() => location.replace(`${location.href.split("#")[0]}#m501`));
  await expect(hit).toContainText("Question 501.");
  const params = { path: { id }, query: { around: 3, limit: 1 } };
  const [third] = body(await me.api.GET("/api/v1/sessions/{id}/messages", { params })).items;
  await me.api.POST("/api/v1/sessions/{id}/messages", {
    params: { path: { id } },
    body: { text: "Start over", replaces: third?.id },
  });
  await expect(said(page)).toHaveText([/Question 1\./, /Start over/]);
});
