// What the user has entered stays.
import { expect, type Page } from "@playwright/test";
import { BARE, FRANKFURT, IMAGE, IRELAND, NO_REGION, PASTED, test } from "./support/form.js";
import { fixture, MODEL_CONFIG } from "./support/rust.js";

/** All that outlasts the page. */
function traces(page: Page): Promise<string> {
  return page.evaluate(() =>
    JSON.stringify([location.href, history.state, document.cookie, sessionStorage, localStorage]),
  );
}

test("typing in the request leaves a typed region and image", async ({ form }) => {
  await form.field("Request").fill(BARE);
  await form.field("Region").fill("us-west-2");
  await form.field("Machine image").fill(IMAGE);
  // On the way, the request is broken, and then tells an image of its own.
  await form.field("Request").press("Control+End");
  await form.field("Request").pressSequentially("pools: [");
  await form.field("Request").fill(NO_REGION.replace("4593.2.4", "4593.2.5"));
  await expect(form.field("Region")).toHaveValue("us-west-2");
  await expect(form.field("Machine image")).toHaveValue(IMAGE);
});

test("the browser's Back and Forward lead between the form and its review", async ({
  form,
  page,
}) => {
  await form.field("Name").fill("gpu-chat");
  await form.button("Review").click();
  await page.goBack();
  await expect(form.field("Name")).toHaveValue("gpu-chat");
  await expect(form.button("Review")).toBeFocused();
  await page.goForward();
  await expect(page.getByRole("heading", { name: "Review wc1-gpu-chat" })).toBeFocused();

  // Forward is no way round an error, and mending that error does not open the review.
  await form.button("Back").click();
  await form.field("Name").fill("GPU");
  await page.goForward();
  await form.field("Name").fill("gpu-next");
  await expect(form.button("Review")).toBeVisible();
  await form.button("Review").click();
  await form.button("Back").click();
  await expect(form.field("Name")).toHaveValue("gpu-next");
});

test("a reload keeps the form, and the review", async ({ form, page }) => {
  await form.field("Fill from").selectOption(IRELAND);
  await form.field("Name").fill("gpu-chat");
  await form.field("Zones").fill("eu-west-1a");
  await form.size("g6.8xlarge").check();
  await form.choice("not-offered").check();
  const entered = await form.entries();
  await page.reload();
  await expect.poll(() => form.entries()).toEqual(entered);

  await form.button("Review").click();
  await page.reload();
  await expect(form.snippet("Arguments")).toContainText("eu-west-1a");
  await form.button("Back").click();
  await expect.poll(() => form.entries()).toEqual(entered);
});

test("a reload keeps a pasted request's facts, but neither its text nor a login", async ({
  form,
  page,
}) => {
  const proxy = "http://robot:hunter2@proxy.example.io:3128";
  const logins = `  registryCredentials: {registry.example.io: {username: robot, password: hunter2}}
  proxy: {enabled: true, httpProxy: "${proxy}", httpsProxy: "${proxy}"}
serving:
  chart: {version: 4.85.0} # hunter2
  identity: {issuerUrl: "https://dex.example.io", clientId: models, existingSecret: identity}
  extraValues: {login: hunter2}
`;
  await form.field("Request").fill(BARE + logins);
  await form.field("Machine image").fill(IMAGE);
  await form.field("Name").fill("gpu-first");
  await form.button("Review").click();
  const pair = await form.snippet("Pinned pair").innerText();
  expect(pair).toContain("wc1-gpu-first-values");
  expect(await traces(page)).toMatch(/gpu-first/);
  expect(await traces(page)).not.toMatch(/hunter2|robot/);

  await page.reload();
  expect(await form.snippet("Pinned pair").innerText()).toBe(pair);
  await form.button("Back").click();
  await expect(form.field("Request")).toHaveValue("");
  await expect(form.field("Request")).toHaveAttribute("placeholder", /facts below were kept/);
});

const FREE_FORM = {
  "a pool's values": "    extraValues: {login: hunter2}\n",
  "the operator's values": "operator: {chart: {version: 1.3.0}, extraValues: {login: hunter2}}\n",
  "an annotation": "release: {annotations: {login: hunter2}}\n",
  "a request that cannot be read": "hunter2: [\n",
};

for (const [place, text] of Object.entries(FREE_FORM)) {
  test(`a login could be in ${place}, so nothing of that request is stored`, async ({
    form,
    page,
  }) => {
    await form.field("Request").fill(fixture("minimal.yaml").content + text);
    await form.field("Name").fill("gpu-chat");
    const isReadable = !text.startsWith("hunter2");
    await expect(form.button("Review")).toHaveAccessibleDescription(
      isReadable ? /At most/ : /Request/,
    );
    await page.reload();
    await expect(form.field("Name")).toHaveValue("gpu-chat");
    await expect(form.button("Review")).toHaveAccessibleDescription("Still to settle: Request.");
    expect(await traces(page)).not.toContain("hunter2");
  });
}

test("a request in the box for a model's config is not stored", async ({ form, page }) => {
  await form.field("Preset to serve").selectOption("A model of your own");
  await form.field("Model's config.json").fill(`${BARE}# hunter2`);
  await form.field("Name").fill("gpu-chat");
  await expect.poll(() => traces(page)).toContain("gpu-chat");
  expect(await traces(page)).not.toContain("hunter2");
});

test("what cannot be restored gives a fresh form", async ({ form, page }) => {
  await page.evaluate(() => {
    sessionStorage.setItem(sessionStorage.key(0) ?? "", '{"values": {}, "pasted": []}');
  });
  await page.reload();
  await expect(form.field("Fill from")).toHaveValue(FRANKFURT);
});

test("the page asks before it is left, only if it cannot store the form", async ({
  form,
  page,
}) => {
  const asks = () =>
    page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
  await form.field("Preset to serve").selectOption("A model of your own");
  expect(await asks()).toBe(false);
  await page.evaluate(() => {
    sessionStorage.setItem("other", "x".repeat(5_200_000));
  });
  await form.field("Model's config.json").fill(MODEL_CONFIG.padEnd(100_000));
  await expect.poll(asks).toBe(true);
});

test("arrowing past an accelerator keeps the sizes that it lacks", async ({ form }) => {
  await form.size("g6.24xlarge").check();
  await form.field("Accelerator").focus();
  for (const family of ["g5", "g4dn", "g6e"]) {
    await form.field("Accelerator").press("ArrowDown");
    await expect(form.size(`${family}.xlarge`)).toBeChecked();
    if (family === "g4dn") await form.size("g4dn.2xlarge").uncheck();
  }
  expect(await form.selectedSizes()).toEqual(["g6e.xlarge", "g6e.4xlarge", "g6e.24xlarge"]);
});

test("a preset and then none gives back the sizes picked by hand", async ({ form }) => {
  await form.size("g6.8xlarge").check();
  await form.field("Preset to serve").selectOption("Chat, 8B");
  await form.size("g6.16xlarge").check();
  expect(await form.selectedSizes()).toEqual(["g6.2xlarge", "g6.16xlarge"]);
  await form.field("Preset to serve").selectOption("None");
  const sizes = ["xlarge", "2xlarge", "4xlarge", "8xlarge", "16xlarge"];
  expect(await form.selectedSizes()).toEqual(sizes.map((it) => `g6.${it}`));
});

test("the empty box is no error, and a pasted request outlasts the samples", async ({ form }) => {
  await form.field("Fill from").selectOption(PASTED);
  await expect(form.field("Request")).toHaveValue("");
  await expect(form.findings).toHaveCount(0);

  await form.field("Request").fill(BARE);
  await form.field("Fill from").selectOption(IRELAND);
  await form.field("Fill from").selectOption(PASTED);
  await expect(form.field("Request")).toHaveValue(BARE);

  await form.field("Fill from").selectOption(FRANKFURT);
  await form.field("Request").press("#");
  await form.field("Fill from").selectOption("Pasted earlier (1)");
  await expect(form.field("Request")).toHaveValue(BARE);
});
