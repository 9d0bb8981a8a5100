// The name of a pool that exists.
import { expect } from "@playwright/test";
import { FRANKFURT, IMAGE, test } from "./support/form.js";
import { installed } from "./support/installed.js";
import { fixture } from "./support/rust.js";

const PRODUCTION = fixture("production.yaml").content;

test("it says that the pool changes, and fills the form with its values", async ({
  form,
  page,
}) => {
  await form.field("Request").fill(PRODUCTION);
  await form.field("Machine image").fill(IMAGE.replace("4593.2.4", "4593.2.5"));
  await form.field("Name").fill("chat-large");
  await expect(page.getByRole("heading", { name: "Change this pool" })).toBeVisible();
  await expect(form.findings).toHaveText([/the call changes that one/]);
  expect(await form.entries()).toMatchObject({
    accelerator: "nvidia-l40s",
    zones: "eu-central-1a, eu-central-1b",
    maxGpus: "16",
    machineImage: IMAGE,
    sizes: "4xlarge,12xlarge",
  });
  await expect(form.field("Machine image")).not.toBeEditable();
  await form.capture("existing");

  await form.field("Zones").fill("");
  await form.field("Maximum GPUs").fill("");
  await expect(form.field("Zones")).toHaveAccessibleDescription(/keeps its own: eu-central-1a/);
  await expect(form.field("Maximum GPUs")).toHaveAttribute("placeholder", "16");
  await form.button("Review").click();
  await expect(
    page.getByRole("heading", { name: "the change of prod-eu-chat-large" }),
  ).toBeVisible();
  await expect(page.getByRole("definition")).toContainText(["eu-central-1a, eu-central-1b", "16"]);
});

test("the values that it fills in leave the pool as it is", async ({ form }) => {
  const composer = await (await installed()).load();
  const facts = composer.readFacts(fixture("minimal.yaml"));
  if (!facts.ok) throw new Error("the fixture is faulty");
  await form.field("Request").fill(fixture("minimal.yaml").content);
  await form.field("Name").fill("gpu-l4");
  const summaryOf = (call: object) => composer.previewNodePool(call, facts.result).pool?.summary;
  const untouched = summaryOf({ cluster: "wc1", name: "gpu-l4" });
  expect(untouched).toBeDefined();
  expect(summaryOf(await form.reviewedArguments())).toEqual(untouched);
  await expect(form.findings.filter({ hasText: "replace" })).toHaveCount(0);
});

test("typing through a taken name loses nothing of either pool", async ({ form }) => {
  await form.field("Accelerator").selectOption("nvidia-t4");
  await form.field("Maximum GPUs").fill("7");
  await form.field("Name").fill("embeddings");
  await form.field("Maximum GPUs").fill("9");
  await form.field("Name").press("2");
  expect(await form.entries()).toMatchObject({ accelerator: "nvidia-t4", maxGpus: "7" });
  await form.field("Name").press("Backspace");
  expect(await form.entries()).toMatchObject({ accelerator: "nvidia-l4", maxGpus: "9" });
});

test("replacing its nodes takes a choice, which holds for that pool alone", async ({ form }) => {
  await form.field("Name").fill("embeddings");
  await form.field("Accelerator").selectOption("nvidia-t4");
  await expect(form.field("Name")).toHaveAccessibleDescription(/Error: .* replaces the nodes/);
  await form.capture("replaces-nodes");
  await form.button("Review").click();
  await expect(form.field("Name")).toBeFocused();
  await form.choice("node replacement").check();

  // This cluster has a pool of the same name.
  await form.field("Request").fill(PRODUCTION);
  await form.field("Accelerator").selectOption("nvidia-t4");
  await expect(form.choice("node replacement")).not.toBeChecked();

  await form.field("Fill from").selectOption(FRANKFURT);
  expect(await form.reviewedArguments()).toMatchObject({ allowNodeReplacement: true });
  await expect(form.findings).toContainText([/Warning: the change replaces the nodes/]);
});

test("a change that may replace nodes offers the consent that the tool may ask for", async ({
  form,
}) => {
  await form.field("Name").fill("embeddings");
  await form.field("Zones").fill("eu-central-1a");
  await form.choice("may-replace-nodes").check();
  const reviewed = await form.reviewedArguments();
  expect(reviewed.allow).toEqual(["may-replace-nodes"]);
  expect(reviewed).not.toHaveProperty("allowNodeReplacement");
});
