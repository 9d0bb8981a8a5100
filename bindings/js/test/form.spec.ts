// What a user sees in the form.
import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import type { Verdict } from "../src/index.js";
import { BARE, IMAGE, IRELAND, NO_REGION, test } from "./support/form.js";
import { fixture, FIXTURES, gpuPool, gpuPoolJson } from "./support/rust.js";

test("a good pool has its ceiling, its arguments and the pair of Rust", async ({ form, page }) => {
  const requests: string[] = [];
  page.on("request", (it) => requests.push(it.url()));
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await form.field("Name").pressSequentially("gpu-chat");
  await form.field("Zones").fill("eu-central-1a eu-central-1b,");
  await form.field("Maximum GPUs").fill("2");
  await expect(form.findings).toHaveCount(0);
  const row = page.getByRole("row", { name: "g6.2xlarge" }).getByRole("cell");
  await expect(row).toHaveText(["7", "26.37 GiB", "1×24 GiB", "$1.222"]);
  await expect(page.getByText("EU (Frankfurt), 2026-09-17")).toBeVisible();
  const sample = await form.field("Request").inputValue();
  await form.capture("good");

  await form.button("Review").click();
  await expect(page.getByText("At most $2,415.80 a month")).toBeVisible();
  await expect(page.getByText("Not checked on the live cluster")).toBeVisible();
  await form.capture("review");

  const pool = {
    name: "gpu-chat",
    accelerator: "nvidia-l4",
    sizes: ["xlarge", "2xlarge", "4xlarge"],
    maxGpus: 2,
    zones: ["eu-central-1a", "eu-central-1b"],
  };
  const toolArguments = form.snippet("Arguments of create_node_pool");
  await toolArguments.getByRole("button", { name: "Copy" }).click();
  await expect(toolArguments.getByRole("status")).toHaveText("Copied.");
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  expect(JSON.parse(copied)).toEqual({ cluster: "wc1", ...pool });

  const pools = JSON.stringify([{ ...pool, machineImage: IMAGE, chart: { version: "0.8.0" } }]);
  const request = { name: "wc1.yaml", content: sample.replace(/^pools:.*/ms, `pools: ${pools}`) };
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    form.snippet("Pinned pair").getByRole("button", { name: "Download" }).click(),
  ]);
  expect(download.suggestedFilename()).toBe("wc1-gpu-chat.yaml");
  const pair = readFileSync(await download.path(), "utf8");
  expect(pair).toBe(gpuPool(["compose", request.name], request));
  expect(requests).toEqual([]);
});

test("three faults stand at their fields at once, each with its help", async ({ form }) => {
  await form.makeThreeFaults();
  const expected = {
    Name: /Error: "GPU pool" is not a pool name\. Help: use 5 to 20 lower-case/,
    Zones: /Error: us-east-1a is not in eu-central-1.* Help: list zones of the cluster's region/,
    "Maximum GPUs": /Error: the limits admit 0 nodes.* Help: raise the limit/,
  };
  for (const [label, finding] of Object.entries(expected)) {
    await expect(form.field(label)).toHaveAccessibleDescription(finding);
    await expect(form.field(label)).toHaveAttribute("aria-invalid", "true");
  }
  await expect(form.findings).toHaveCount(3);
  await form.capture("faults");

  await form.button("Review").click();
  await expect(form.field("Name")).toBeFocused();
  await form.field("Maximum GPUs").fill("4");
  await expect(form.findings).toHaveCount(2);
});

test("a fault shows at once, whichever field was edited", async ({ form }) => {
  await form.size("g6.48xlarge").check();
  for (const size of ["g6.xlarge", "g6.2xlarge", "g6.4xlarge"]) await form.size(size).uncheck();
  await expect(form.field("Maximum GPUs")).toHaveAccessibleDescription(/Error: .* admit 0 nodes/);

  await form.field("Request").fill(BARE);
  await expect(form.field("Region")).toHaveAccessibleDescription(
    /Warning: the region is not known/,
  );
  await expect(form.field("Machine image")).toHaveAccessibleDescription(
    /Error: .* no machine image/,
  );
});

test("an error stands before the warnings of its field", async ({ form }) => {
  await form
    .field("Request")
    .fill(NO_REGION.replace("0.8.0", "0.3.0").replace("1.34.10", "1.29.0"));
  const notes = await form.page.locator("#request-notes .note strong").allInnerTexts();
  expect(new Set(notes)).toEqual(new Set(["Error:", "Warning:"]));
  expect(notes[0]).toBe("Error:");
  await expect(form.choice("chart-too-old")).toBeVisible();
});

test("that an empty field is required waits until the review is asked for", async ({ form }) => {
  await expect(form.findings).toHaveCount(0);
  await expect(form.button("Review")).toHaveAccessibleDescription("Still to settle: Name.");
  await form.button("Review").click();
  await expect(form.findings).toHaveText(["Error: name is required. Help: add name."]);
  await expect(form.field("Name")).toBeFocused();
});

test("no size at all is an error, and not the default sizes", async ({ form }) => {
  await form.field("Name").fill("gpu-chat");
  for (const size of ["g6.xlarge", "g6.2xlarge", "g6.4xlarge"]) await form.size(size).uncheck();
  await expect(form.findings).toHaveText([/Error: no size is selected/]);
  await form.button("Review").click();
  await expect(form.size("g6.xlarge")).toBeFocused();
});

test("the messages speak of a field, and not of a file", async ({ form }) => {
  await form.field("Name").fill("`a`");
  await form.field("Zones").fill("eu-central-1a eu-central-1a");
  await form.field("Maximum GPUs").fill("four");
  await expect(form.findings).toHaveText([
    /"`a`" is not a pool name\. Help: [^`]+$/,
    'Error: "eu-central-1a" is listed more than once. Help: list it once.',
    "Error: expected a whole number, found text. Help: write digits only.",
  ]);
  await form.field("Maximum GPUs").fill("+4");
  await expect(form.findings).toHaveCount(2);
});

test("an empty maximum shows the default that the pool then gets", async ({ form, page }) => {
  await form.field("Name").fill("gpu-chat");
  await form.field("Maximum GPUs").fill("");
  await expect(form.field("Maximum GPUs")).toHaveAttribute("placeholder", "4");
  expect(await form.reviewedArguments()).not.toHaveProperty("maxGpus");
  await expect(page.getByText("Most GPUs4", { exact: true })).toBeVisible();
});

test("a preset that fits selects the cheapest size that hosts it", async ({ form, page }) => {
  await form.field("Name").fill("gpu-chat");
  const preset = form.field("Preset to serve");
  await preset.selectOption("Chat, 8B");
  expect(await form.selectedSizes()).toEqual(["g6.2xlarge"]);
  await expect(preset).toHaveAccessibleDescription(
    "Fits: Chat, 8B, on g6.2xlarge at $1.222 an hour.",
  );
  await form.capture("preset-fits");

  await form.size("g6.xlarge").check();
  await form.size("g6.2xlarge").uncheck();
  await expect(preset).toHaveAccessibleDescription(/none of the selected .* select g6.2xlarge/);
  await expect(page.getByRole("group", { name: "Sizes" })).toContainText("would stay Pending");
  await form.button("Review").click();
  await expect(preset).toBeFocused();
});

test("a preset that does not fit says why, and what would host it", async ({ form }) => {
  await form.field("Name").fill("gpu-coder");
  const preset = form.field("Preset to serve");
  await preset.selectOption("Reasoner, 400B");
  await expect(preset).toHaveAccessibleDescription(/needs 480 GiB .* no other accelerator/);
  await preset.selectOption("Coder, 32B in FP8");
  await expect(preset).toHaveAccessibleDescription(
    /no nvidia-l4 size hosts it: it needs 44 GiB .* choose nvidia-l40s, whose g6e.2xlarge does/,
  );
  expect(await form.selectedSizes()).toEqual(["g6.xlarge", "g6.2xlarge", "g6.4xlarge"]);
  await form.capture("preset-does-not-fit");
  await form.button("Review").click();
  await expect(preset).toBeFocused();

  await form.field("Accelerator").selectOption("nvidia-a10g");
  await expect(preset).toHaveAccessibleDescription(/needs compute capability 8.9/);
  await form.field("Accelerator").selectOption("nvidia-l40s");
  expect(await form.selectedSizes()).toEqual(["g6e.2xlarge"]);
  await expect(form.findings).toHaveCount(0);
});

test("a cluster whose region lacks the GPU says so beside the accelerator", async ({
  form,
  page,
}) => {
  await form.field("Fill from").selectOption(IRELAND);
  await expect(form.field("Accelerator")).toHaveAccessibleDescription(
    /Error: .* eu-west-1 has none .* Help: it has nvidia-a10g, nvidia-t4/,
  );
  await expect(form.findings).toHaveCount(1);
  await expect(page.getByRole("cell", { name: "not offered" })).toHaveCount(8);
  await expect(form.size("g6.xlarge")).toHaveAccessibleDescription("not offered");
  await form.field("Name").fill("gpu-chat");
  await form.capture("region");

  await form.button("Review").click();
  await expect(form.field("Accelerator")).toBeFocused();
  await form.field("Accelerator").selectOption("nvidia-a10g");
  await expect(page.getByRole("cell", { name: "not offered" })).toHaveCount(0);
  await expect(form.findings).toHaveCount(0);
});

test("what is allowed reaches the arguments, for as long as its finding stands", async ({
  form,
}) => {
  await form.field("Fill from").selectOption(IRELAND);
  await form.field("Name").fill("gpu-chat");
  await form.field("Preset to serve").selectOption("Chat, 8B");
  await form.choice("not-offered").check();
  await expect(form.findings).toHaveText([/Warning: .* eu-west-1 has none/]);
  expect(await form.reviewedArguments()).toMatchObject({
    allow: ["not-offered"],
    sizes: ["2xlarge"],
  });
  await expect(form.findings).toHaveText([/Warning: .* eu-west-1 has none/]);

  await form.button("Back").click();
  await form.field("Accelerator").selectOption("nvidia-a10g");
  await expect(form.choice("not-offered")).toHaveCount(0);
  expect(await form.reviewedArguments()).not.toHaveProperty("allow");
});

test("a chart that is too old holds the review back until it is allowed", async ({ form }) => {
  await form.field("Request").fill(fixture("minimal.yaml").content.replace("0.8.0", "0.3.0"));
  await form.field("Name").fill("gpu-chat");
  await expect(form.button("Review")).toHaveAccessibleDescription("Still to settle: Request.");
  await form.choice("chart-too-old").check();
  expect(await form.reviewedArguments()).toMatchObject({ allow: ["chart-too-old"] });
});

test("a region that the facts tell cannot be contradicted", async ({ form }) => {
  await expect(form.field("Region")).toHaveValue("eu-central-1");
  await expect(form.field("Region")).not.toBeEditable();

  await form.field("Request").fill(BARE);
  await form.field("Region").fill("us-east-1");
  await form.field("Zones").fill("us-east-1a");
  // Only the zones of one of its pools tell this cluster's region.
  await form.field("Request").fill(fixture("production.yaml").content);
  await expect(form.field("Region")).toHaveValue("eu-central-1");
  await expect(form.field("Region")).not.toBeEditable();
  await expect(form.findings).toHaveText([/Error: us-east-1a is not in eu-central-1/]);
});

test("a region that is half typed or unknown never has a price", async ({ form, page }) => {
  await form.field("Request").fill(NO_REGION);
  await form.field("Region").fill("eu-cen");
  await expect(form.findings).toHaveText([/"eu-cen" is not an AWS region/]);
  await expect(page.getByRole("cell", { name: "not known" })).toHaveCount(8);
  await form.field("Region").fill("eu-centrl-1");
  await expect(form.findings).toHaveText([/Warning: nothing is known of eu-centrl-1/]);
  await expect(page.getByText("Neither prices nor offerings are known")).toBeVisible();
  await form.field("Name").fill("gpu-chat");
  await form.button("Review").click();
  await expect(page.getByText("No monthly ceiling is known")).toBeVisible();
  await form.button("Back").click();

  await form.field("Region").fill("");
  await form.field("Zones").fill("us-west-2a");
  await expect(page.getByText("US West (Oregon)")).toBeVisible();
});

test("a size that the next family lacks does not stay selected unseen", async ({ form }) => {
  await form.field("Name").fill("gpu-chat");
  await form.size("g6.24xlarge").check();
  await form.field("Accelerator").selectOption("nvidia-t4");
  await form.button("Review").click();
  await expect(form.snippet("Arguments")).not.toContainText("24xlarge");
});

for (const file of FIXTURES) {
  test(`${file.name}, pasted, gives a pair that Rust accepts`, async ({ form }) => {
    await form.field("Request").fill(file.content);
    await expect(form.field("Fill from")).toHaveValue("");
    await form.field("Name").fill("gpu-pasted");
    // One of the clusters lies in a region without the default accelerator.
    await form.field("Accelerator").selectOption("nvidia-t4");
    await form.button("Review").click();
    const content = (await form.snippet("Pinned pair").locator("pre").textContent()) ?? "";
    const pair = { name: "pair.yaml", content };
    const { findings, checked } = gpuPoolJson(["check", pair.name], pair) as Verdict;
    expect([findings.filter((it) => it.severity === "error"), checked.pools]).toEqual([[], 1]);
    expect(content.match(/^kind: .*/gm)).toEqual(["kind: OCIRepository", "kind: HelmRelease"]);
  });
}

test("a sample fills the facts, and a faulty request leaves none standing", async ({ form }) => {
  await form.field("Name").fill("gpu-chat");
  await form.field("Accelerator").selectOption("nvidia-t4");
  await form.field("Fill from").selectOption(IRELAND);
  await expect(form.field("Region")).toHaveValue("eu-west-1");
  await expect(form.page.getByRole("cell", { name: "$" })).toHaveCount(7);
  await expect(form.page.getByRole("definition")).toContainText(["research", "northwind"]);

  await form.field("Request").fill(fixture("minimal.yaml").content.replace("acme\n", "A B\n"));
  await expect(form.findings).toHaveText([/line 4, cluster.organization: "A B" is not/]);
  await expect(form.page.getByRole("definition")).toHaveText(Array(4).fill("not known"));
  await expect(form.field("Region")).toHaveValue("");
  await expect(form.page.getByRole("cell", { name: "$" })).toHaveCount(0);
  await form.button("Review").click();
  await expect(form.field("Request")).toBeFocused();
});

test("a cluster without pools needs an image, and its password is never shown", async ({
  form,
}) => {
  const proxy = "http://robot:hunter2@proxy.example.io:3128";
  const more = `  proxy: {enabled: true, httpProxy: "${proxy}", httpsProxy: "${proxy}"}\n`;
  await form.field("Request").fill(BARE + more);
  await form.field("Name").fill("gpu-first");
  await form.button("Review").click();
  await expect(form.field("Machine image")).toBeFocused();
  await form.field("Machine image").fill(IMAGE);
  await form.button("Review").click();
  await expect(form.snippet("Pinned pair")).toContainText("wc1-gpu-first-values");
  await expect(form.findings).toContainText([/from a Secret, which is left out/]);
  expect(await form.page.content()).not.toContain("hunter2");
});

test("what the user types stays text", async ({ form, page }) => {
  const markup = "<img src=x onerror=alert(1)>";
  await form.field("Name").fill(markup);
  await form.field("Request").fill(`"${markup}": 1`);
  await expect(form.field("Name")).toHaveAccessibleDescription(/"<img src=x onerror=alert\(1\)>"/);
  await expect(form.field("Request")).toHaveAccessibleDescription(/<img src=x/);
  await expect(page.locator("img")).toHaveCount(0);
});
