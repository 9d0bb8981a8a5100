// Opens the page, and fails any test in which it logs an error, breaks its policy or asks elsewhere.
import { expect, test as base, type Locator, type Page } from "@playwright/test";
import { fixture } from "./rust.js";

export const FRANKFURT = "Sample: wc1 in Frankfurt";
export const IRELAND = "Sample: research in Ireland";
export const PASTED = "A pasted request";
export const IMAGE = "flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs";

/** A cluster whose facts do not tell its region. */
export const NO_REGION = fixture("minimal.yaml").content.replace(/^ +region:.*\n/m, "");
/** The same without pools, so that they tell no image either. */
export const BARE = NO_REGION.replace(/^pools:.*/ms, "");

export class Form {
  constructor(readonly page: Page) {}

  field(label: string): Locator {
    return this.page.getByLabel(label, { exact: true });
  }

  size(instanceType: string): Locator {
    return this.page.getByRole("checkbox", { name: instanceType, exact: true });
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  /** Every error and warning that is shown. */
  get findings(): Locator {
    return this.page.locator(".note.error, .note.warning");
  }

  selectedSizes(): Promise<string[]> {
    return this.page.locator("th label:has(:checked)").allInnerTexts();
  }

  /** The sizes that have a row, without their family. */
  async sizeRows(rows = "th label"): Promise<string[]> {
    const instanceTypes = await this.page.locator(rows).allInnerTexts();
    return instanceTypes.map((it) => it.replace(/.*\./, ""));
  }

  /** What each field shows, by its id. */
  async entries(): Promise<Partial<Record<string, string>>> {
    const fields = await this.page
      .locator("select, textarea, [type=text]")
      .evaluateAll((all: HTMLInputElement[]) => all.map((it) => [it.id, it.value] as const));
    const sizes = await this.sizeRows("th label:has(:checked)");
    return { ...Object.fromEntries(fields), sizes: sizes.join() };
  }

  snippet(title: string): Locator {
    return this.page.getByRole("region", { name: title });
  }

  choice(label: string): Locator {
    return this.page.getByRole("checkbox", { name: `Allow ${label}`, exact: true });
  }

  /** Goes to the review, and gives the arguments in it. */
  async reviewedArguments(): Promise<Record<string, unknown>> {
    await this.button("Review").click();
    return this.shownArguments();
  }

  async shownArguments(): Promise<Record<string, unknown>> {
    const text = await this.snippet("Arguments").locator("pre").innerText();
    return JSON.parse(text) as Record<string, unknown>;
  }

  /** Three faults: in the name, in a zone, and between the sizes and the limit. */
  async makeThreeFaults(): Promise<void> {
    await this.field("Name").fill("GPU pool");
    await this.field("Zones").fill("eu-central-1a, us-east-1a");
    for (const size of ["g6.xlarge", "g6.2xlarge", "g6.4xlarge"]) await this.size(size).uncheck();
    await this.size("g6.12xlarge").check();
    await this.field("Maximum GPUs").fill("2");
  }

  /** Saves a picture among the test's results, for a person to look at. */
  async capture(name: string): Promise<void> {
    await this.page.screenshot({ path: `test-results/${name}.png`, fullPage: true });
  }
}

export const test = base.extend<{ form: Form }>({
  form: async ({ page, baseURL }, use) => {
    const trouble: string[] = [];
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("dialog", (dialog) => trouble.push(dialog.message()));
    // Chromium logs each violation of the policy as an error.
    page.on("console", (it) => it.type() === "error" && trouble.push(it.text()));
    page.on("request", (it) => it.url().startsWith(String(baseURL)) || trouble.push(it.url()));
    await page.goto("/");
    const form = new Form(page);
    await expect(form.field("Name")).toBeVisible();
    await use(form);
    expect(trouble).toEqual([]);
  },
});
