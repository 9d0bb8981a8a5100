// The same tarball inside the built page, under its content security policy.
import { expect } from "@playwright/test";
import { test } from "./support/form.js";
import type { Package } from "./support/installed.js";
import { composedByRust, FAULTY, FIXTURES } from "./support/rust.js";

const MODULES = { "the page's bundle": "/probe.js", "no bundler": "/unbundled/index.js" };

for (const [how, address] of Object.entries(MODULES)) {
  test(`with ${how}, the fixtures give the objects and findings of Rust`, async ({ form }) => {
    const files = [...FIXTURES, ...FAULTY];
    const outcomes = await form.page.evaluate(
      async ({ address, files }) => {
        const composer = await ((await import(address)) as Package).load();
        return files.map((file) => composer.compose([file]));
      },
      { address, files },
    );
    expect(outcomes).toEqual(files.map(composedByRust));
  });
}

test("the policy is in force", async ({ page }) => {
  await page.goto("/");
  const directive = await page.evaluate(
    () =>
      new Promise((resolve) => {
        document.addEventListener("securitypolicyviolation", (event) => {
          resolve(event.effectiveDirective);
        });
        document.head.append(Object.assign(document.createElement("script"), { text: "1" }));
      }),
  );
  expect(directive).toBe("script-src-elem");
});

test("a module that does not load is said, and there is no form", async ({ page }) => {
  await page.route("**/*.wasm", (route) => route.fulfill({ status: 503 }));
  await page.goto("/");
  await expect(page.getByRole("alert")).toContainText(/The rules did not load: .* HTTP 503/);
  await expect(page.locator("form")).toHaveCount(0);
});
