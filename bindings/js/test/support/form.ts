// Opens the page, and fails any test in which it logs an error, breaks its policy or asks elsewhere.
import { expect, test as base, type Locator, type Page } from "@playwright/test";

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
    return this.page.locator("label:has(:checked)").allInnerTexts();
  }

  snippet(title: string): Locator {
    return this.page.getByRole("region", { name: title });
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
