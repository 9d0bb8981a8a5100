// A model of the user's own, in the place of a preset.
import { expect } from "@playwright/test";
import type { Sizes } from "../src/index.js";
import { test } from "./support/form.js";
import { gpuPoolJson, MODEL_CONFIG } from "./support/rust.js";

const CONFIG = "Model's config.json";

test.beforeEach(async ({ form }) => {
  await form.field("Name").fill("gpu-chat");
  await form.field("Preset to serve").selectOption("A model of your own");
});

test("a config, its weights and a context give Rust's size, with the sum", async ({
  form,
  page,
}) => {
  await form.field(CONFIG).fill(MODEL_CONFIG);
  await expect(form.findings).toHaveCount(0);
  await expect(form.button("Review")).toHaveAccessibleDescription(/settle: Weights in GiB\./);
  await form.field("Weights in GiB").fill("15");
  await form.field("Context in tokens").fill("8192");

  const config = { name: "config.json", content: MODEL_CONFIG };
  const flags = "--region eu-central-1 --weights 15 --context 8192".split(" ");
  const { presetFit } = gpuPoolJson(["sizes", "--model", config.name, ...flags], config) as Sizes;
  expect(await form.selectedSizes()).toEqual([presetFit.presets[0]?.instanceType]);
  const sum = page.getByRole("group", { name: "The sum behind the size" });
  await expect(sum).toContainText("Cheapest nvidia-l4 size: g6.xlarge. On one GPU:");
  await expect(sum.getByRole("definition")).toHaveText([
    "15.00 GiB",
    "1.00 GiB, for 8192 tokens",
    "3.15 GiB, for vLLM itself",
    "19.15 GiB",
    "20.12 GiB",
  ]);
  await form.capture("model");
  expect(await form.reviewedArguments()).toMatchObject({ sizes: ["xlarge"] });
});

test("a cheaper accelerator is named, and a size over the limit hosts nothing", async ({
  form,
}) => {
  await form.field(CONFIG).fill(MODEL_CONFIG);
  await form.field("Weights in GiB").fill("15");
  const preset = form.field("Preset to serve");
  await expect(preset).toHaveAccessibleDescription(
    /Fits: the model, on g6.12xlarge .* nvidia-l40s is cheaper, on g6e.xlarge/,
  );
  await form.size("g6.xlarge").check();
  await form.field("Maximum GPUs").fill("2");
  await expect(preset).toHaveAccessibleDescription(/Error: none of the selected sizes/);
});

test("the weights alone give a size on an allowance for the cache", async ({ form, page }) => {
  await form.button("Review").click();
  await expect(form.field("Weights in GiB")).toBeFocused();
  await form.field("Weights in GiB").fill("15");
  await expect(page.getByText("1.50 GiB, an allowance")).toBeVisible();
  await expect(form.field(CONFIG)).toHaveAccessibleDescription(/Warning: without a config/);
  await form.field("Context in tokens").fill("8192");
  await expect(form.field("Context in tokens")).toHaveAccessibleDescription(/Error: .* config/);
});

test("each fault stands at its own field", async ({ form }) => {
  await form.field("Weights in GiB").fill("15 GB");
  await form.field("Context in tokens").fill("128.000");
  await expect(form.field("Weights in GiB")).toHaveAccessibleDescription(/Error: "15 GB" is not/);
  await expect(form.field("Context in tokens")).toHaveAccessibleDescription(/Error: .* whole/);
  await form.field("Weights in GiB").fill("15");
  await form.field("Context in tokens").fill("8192");
  await form.field(CONFIG).fill(MODEL_CONFIG.replace("hidden_size", "name"));
  await expect(form.field(CONFIG)).toHaveAccessibleDescription(/Error: .* has no hidden_size/);
  await form.button("Review").click();
  await expect(form.field(CONFIG)).toBeFocused();

  await form.field("Preset to serve").selectOption("None");
  await expect(form.findings).toHaveCount(0);
});

test("a fault in the weights or the context does not hide one in the config", async ({ form }) => {
  await form.field(CONFIG).fill(MODEL_CONFIG.replace("hidden_size", "name"));
  const ofConfig = /Error: .* has no hidden_size/;
  await expect(form.findings).toHaveText([ofConfig]);
  await form.field("Context in tokens").fill("8k");
  await expect(form.findings).toHaveText([ofConfig, /Error: .* whole/]);
  await form.field("Weights in GiB").fill("15 GB");
  await expect(form.findings).toHaveText([ofConfig, /Error: "15 GB" is not/, /Error: .* whole/]);
});

test("a reload keeps a config that names no context of its own", async ({ form, page }) => {
  await form.field(CONFIG).fill(MODEL_CONFIG.replace("max_position_embeddings", "name"));
  await form.field("Weights in GiB").fill("15");
  await form.field("Context in tokens").fill("8192");
  await expect(form.findings).toHaveCount(0);
  const entered = await form.entries();
  await page.reload();
  await expect.poll(() => form.entries()).toEqual(entered);
});

test("a dropped file is read, and one that is too large or empty leaves it standing", async ({
  form,
  page,
}) => {
  const drop = async (name: string, copies: number) => {
    const dataTransfer = await page.evaluateHandle(
      ({ name, copies, text }) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([text.repeat(copies)], name));
        return transfer;
      },
      { name, copies, text: MODEL_CONFIG },
    );
    await form.field(CONFIG).dispatchEvent("drop", { dataTransfer });
  };
  await drop("config.json", 1);
  await expect(form.field(CONFIG)).toHaveValue(MODEL_CONFIG);
  await drop("model.safetensors", 100_000);
  await expect(page.getByText("Not taken: model.safetensors is over 16 MiB")).toBeVisible();
  await drop("config.json", 0);
  await expect(page.getByText("Not taken: config.json is empty")).toBeVisible();
  await page.reload();
  await expect(form.field(CONFIG)).toHaveValue(MODEL_CONFIG);
});

test("a chosen file gives the same in any encoding that an editor saves", async ({ form }) => {
  const windows = `\ufeff${MODEL_CONFIG.replaceAll("\n", "\r\n")}`;
  const little = Buffer.from(windows, "utf16le");
  for (const buffer of [Buffer.from(windows), little, Buffer.from(little).swap16()]) {
    await form.field(CONFIG).fill("");
    const file = { name: "config.json", mimeType: "application/json", buffer };
    await form.field("Choose a file").setInputFiles(file);
    await expect(form.field(CONFIG)).toHaveValue(MODEL_CONFIG);
  }
});
