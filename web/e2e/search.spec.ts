import { expect, type Page } from "@playwright/test";
import { projectOf } from "./support/lists";
import { checkScreen } from "./support/screen";
import { body, type Person, test } from "./support/stack";

async function chatWith(person: Person, title: string, texts: string[], project_id?: string) {
  const messages = texts.map((text, n) => ({
    role: n % 2 ? ("assistant" as const) : ("user" as const),
    text,
  }));
  const request = { params: { query: { project_id } }, body: { title, messages } };
  return body(await person.api.POST("/api/v1/sessions/import", request));
}

async function expectMarked(page: Page, word: string) {
  const markedInView = () =>
    [...(CSS.highlights.get("found") ?? [])]
      .filter((range) => {
        const { x, y, height } = (range as Range).getBoundingClientRect();
        return document.elementFromPoint(x + 1, y + height / 2)?.contains(range.startContainer);
      })
      .map(String);
  await expect.poll(() => page.evaluate(markedInView)).toEqual([word]);
}

test("search marks its hits, pages, and opens at the message", async ({ page, me }) => {
  const steps = Array.from({ length: 80 }, (_, n) =>
    n === 6 ? `${"Nothing yet.\n\n".repeat(60)}A <b>heron</b> stood here` : `Walking, step ${n}`,
  );
  const walk = await chatWith(me, "A long walk", steps);
  const birds = await projectOf(me, "Birds");
  await chatWith(me, "Heron census", ["How many?", "We counted twelve herons on the lake."], birds.id);
  await page.goto("search");
  await expect(page.getByText("Search your chats")).toBeVisible();
  await checkScreen(page, "search-empty");

  const field = page.getByRole("searchbox");
  const hits = page.getByRole("list", { name: "Results" }).getByRole("link");
  await field.fill("heron");
  await expect(page).toHaveURL("search?q=heron");
  await expect(hits).toHaveCount(3);
  await expect(hits.last()).toContainText("A <b>heron</b> stood here");
  await expect(hits.locator("mark")).toHaveText([/^heron/i, /^heron/i, "heron"]);
  await checkScreen(page, "search");

  await hits.last().click();
  await expect(page).toHaveURL(`t/${walk.id}#m7&find=heron`);
  await expectMarked(page, "heron");
  await page.goBack();
  await expect(field).toHaveValue("heron");
  await page.getByRole("main").getByRole("button", { name: "Project" }).click();
  await page.getByRole("option", { name: "Birds" }).click();
  await expect(hits).toHaveCount(2);

  await field.fill("walking");
  await expect(page.getByText("Nothing found")).toBeVisible();
  await checkScreen(page, "search-nothing");
  await page.getByRole("button", { name: "Search all chats" }).click();
  await expect(hits).toHaveCount(30);
  await expect(hits.first()).toContainText("step 79");
  await hits.last().evaluate((hit) => hit.scrollIntoView());
  await expect(hits).toHaveCount(60);
});

test("an input method composes undisturbed", { tag: "@full" }, async ({ page, me }) => {
  await chatWith(me, "経理", ["今年の税金はいくらですか"]);
  await page.goto("search");
  await page.getByRole("searchbox").focus();
  const input = await page.context().newCDPSession(page);
  await input.send("Input.imeSetComposition", { text: "ぜい", selectionStart: 2, selectionEnd: 2 });
  await expect(page.getByText("Nothing found")).toBeVisible();
  await input.send("Input.imeSetComposition", { text: "ぜいきん", selectionStart: 4, selectionEnd: 4 });
  await input.send("Input.insertText", { text: "税金" });
  await expect(page.getByRole("searchbox")).toHaveValue("税金");
  await expect(page.getByRole("list", { name: "Results" }).locator("mark")).toHaveText("税金");
});

test("the palette goes to chats, pages and messages", { tag: "@full" }, async ({ page, me }) => {
  const trip = await chatWith(me, "Trip to Lisbon", [
    "What should I pack?",
    `${"Let me think.\n\n".repeat(60)}Take an umbrella and good shoes.${"\n\nThat is all.".repeat(20)}`,
  ]);
  const project = await projectOf(me, "Travel");
  await page.goto("chats");
  await expect(page.getByRole("main").getByText("Trip to Lisbon")).toBeVisible();
  const field = page.getByRole("combobox", { name: "Search or go to" });
  async function ask(text: string) {
    await page.keyboard.press("ControlOrMeta+k");
    await field.fill(text);
  }

  await ask("");
  await expect(page.getByRole("option", { name: /^New/ })).toHaveText([
    "New chat",
    "New project",
    "New schedule",
  ]);
  await checkScreen(page, "palette");
  await field.fill("tr");
  await expect(page.getByRole("option")).toHaveText(["Trip to Lisbon", "Travel", "All results for “tr”"]);
  await field.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await field.press("ArrowDown");
  await field.press("Enter");
  await expect(page).toHaveURL(`projects/${project.id}`);

  await ask("umbrella");
  await expect(page.getByRole("option", { selected: true }).locator("mark")).toHaveText("umbrella");
  await checkScreen(page, "palette-found");
  await field.press("Enter");
  await expect(page).toHaveURL(`t/${trip.id}#m2&find=umbrella`);
  await expectMarked(page, "umbrella");

  await ask("shoes");
  await page.getByRole("option", { name: "All results" }).click();
  await expect(page.getByRole("searchbox")).toHaveValue("shoes");
  await ask("pack");
  await page.getByRole("option", { name: "All results" }).click();
  await expect(page.getByRole("searchbox")).toHaveValue("pack");
});
