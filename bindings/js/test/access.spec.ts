// The form by keyboard, by screen reader and on a phone.
import { expect, type Page } from "@playwright/test";
import axe from "axe-core";
import { BARE, IMAGE, IRELAND, PASTED, test } from "./support/form.js";

async function violations(page: Page): Promise<string[]> {
  await page.evaluate(axe.source);
  const results = await page.evaluate<axe.AxeResults>("axe.run()");
  return results.violations.map((it) => `${it.id}: ${it.nodes.map((node) => node.html).join()}`);
}

/** Where each control and section lies on the page. */
function layout(page: Page): Promise<number[][]> {
  const parts = page.locator(
    "section, fieldset, thead th, .field [id]:not(.notes), .beside, .actions, button",
  );
  return parts.evaluateAll((elements) =>
    elements.map((element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return [x + scrollX, y + scrollY, width, height].map(Math.round);
    }),
  );
}

function scrollsSideways(page: Page): Promise<boolean> {
  return page
    .locator("html, th, td")
    .evaluateAll((all) => all.some((it) => it.scrollWidth > it.clientWidth));
}

test("the keyboard alone gets to the review and back", async ({ form, page }) => {
  const tabTo = async (target: ReturnType<Page["locator"]>) => {
    for (let presses = 0; presses < 12; presses++) {
      await page.keyboard.press("Tab");
      if (await target.evaluate((it) => it === document.activeElement)) return;
    }
    throw new Error("the keyboard does not get there");
  };
  await tabTo(form.field("Name"));
  await page.keyboard.type("gpu-chat");
  await tabTo(form.field("Preset to serve"));
  await page.keyboard.press("ArrowDown");
  await tabTo(form.size("g6.8xlarge"));
  await page.keyboard.press("Space");
  await tabTo(form.button("Review"));
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "Review wc1-gpu-chat" })).toBeFocused();
  await expect(page.getByText("g6.2xlarge, g6.8xlarge")).toBeVisible();
  await tabTo(form.button("Back"));
  await page.keyboard.press("Enter");
  await expect(form.button("Review")).toBeFocused();
  await expect(form.field("Name")).toHaveValue("gpu-chat");
});

test("a finding arrives in a live region that was there before", async ({ form, page }) => {
  const region = await page.locator("#name-notes [aria-live=polite]").elementHandle();
  await form.field("Name").fill("x");
  expect(await region.textContent()).toContain("is not a pool name");
});

const SCREENS = [
  { width: 1000, colorScheme: "light" },
  { width: 390, colorScheme: "dark" },
  { width: 320, colorScheme: "light" },
] as const;

for (const { width, colorScheme } of SCREENS) {
  test.describe(`${String(width)} pixels wide, ${colorScheme}`, () => {
    test.use({ viewport: { width, height: 800 }, colorScheme });

    test("nothing moves as answers arrive", async ({ form, page }) => {
      const before = await layout(page);
      const edits = [
        () => form.makeThreeFaults(),
        () => form.field("Zones").fill("a b c d e f g h ".repeat(4) + "x".repeat(300)),
        () => form.field("Preset to serve").selectOption("Reasoner, 400B"),
        () => form.field("Fill from").selectOption(IRELAND),
        () => form.choice("not-offered").check(),
        () => form.field("Name").fill("notebooks"),
        () => form.field("Accelerator").selectOption("nvidia-a10g"),
        () => form.field("Fill from").selectOption(PASTED),
        () => form.field("Request").fill(BARE),
        () => form.field("Region").fill("eu-"),
        () => form.button("Review").click(),
      ];
      for (const edit of edits) {
        await edit();
        expect(await layout(page)).toEqual(before);
        expect(await scrollsSideways(page)).toBe(false);
      }
      expect(await violations(page)).toEqual([]);
    });

    test("all that can be touched is 44 pixels high", async ({ form, page }) => {
      const lowest = () =>
        page
          .locator("input, select, textarea, button")
          .evaluateAll((all) => Math.min(...all.map((it) => it.getBoundingClientRect().height)));
      await form.field("Fill from").selectOption(IRELAND);
      await form.field("Name").fill("gpu-chat");
      await form.field("Preset to serve").selectOption("A model of your own");
      await form.field("Weights in GiB").fill("15");
      await form.choice("not-offered").check();
      expect(await lowest()).toBe(44);
      await form.reviewedArguments();
      expect(await lowest()).toBe(44);
    });

    test("the names of many pools are all there to read", async ({ form, page }) => {
      const names = Array.from({ length: 12 }, (_, index) => `gpu-pool-number-${String(index)}`);
      const pools = names.map((name) => ({
        name,
        machineImage: IMAGE,
        chart: { version: "0.8.0" },
      }));
      await form.field("Request").fill(`${BARE}pools: ${JSON.stringify(pools)}`);
      const list = page.getByText(names.join(", "));
      const overflow = (it: Element) => [
        it.scrollWidth - it.clientWidth,
        it.scrollHeight - it.clientHeight,
      ];
      expect(await list.evaluate(overflow)).toEqual([0, 0]);
    });

    test("axe finds nothing in the form, its findings or the review", async ({ form, page }) => {
      expect(await violations(page)).toEqual([]);
      await form.makeThreeFaults();
      await form.field("Fill from").selectOption(IRELAND);
      await form.field("Preset to serve").selectOption("A model of your own");
      await form.field("Weights in GiB").fill("15");
      expect(await violations(page)).toEqual([]);
      await form.capture(`faults-${String(width)}`);

      await form.field("Fill from").selectOption({ index: 0 });
      await form.field("Name").fill("embeddings");
      await form.field("Preset to serve").selectOption("Chat, 8B");
      await form.size("g6.xlarge").check();
      await form.size("g6.4xlarge").check();
      await form.button("Review").click();
      await expect(form.snippet("Pinned pair")).toBeVisible();
      expect(await violations(page)).toEqual([]);
      expect(await scrollsSideways(page)).toBe(false);
      await form.capture(`review-${String(width)}`);
    });
  });
}
