// Seeded sequences of edits, through the page's own controls.
import { expect } from "@playwright/test";
import type { ClusterFacts, Composer } from "../src/index.js";
import {
  BARE,
  FRANKFURT,
  IMAGE,
  IRELAND,
  NO_REGION,
  PASTED,
  test,
  type Form,
} from "./support/form.js";
import { installed } from "./support/installed.js";
import { fixture, MODEL_CONFIG } from "./support/rust.js";

type Entries = Awaited<ReturnType<Form["entries"]>>;

/** By each control's id. A sound value is listed more often, so that many steps reach the review. */
const VALUES: Record<string, string[]> = {
  source: [FRANKFURT, FRANKFURT, FRANKFURT, IRELAND, PASTED],
  request: [BARE, NO_REGION, fixture("production.yaml").content, "a: ["],
  region: ["", "us-west-2", "eu-central-1", "eu-"],
  machineImage: [IMAGE, IMAGE, "", "flatcar"],
  name: ["gpu-chat", "gpu-chat", "embeddings", "embeddings", "notebooks", "GPU", ""],
  accelerator: ["nvidia-l4", "nvidia-t4", "nvidia-a10g", "nvidia-l40s"],
  zones: ["", "", "", "eu-central-1a", "us-west-2a"],
  maxGpus: ["", "8", "16", "1", "x"],
  preset: ["None", "None", "Chat, 8B", "Coder, 32B in FP8", "A model of your own"],
  config: [MODEL_CONFIG, MODEL_CONFIG, "", "{"],
  weights: ["15", "4.5", ""],
  context: ["8192", "", "8k"],
};
const OF_A_POOL = ["accelerator", "zones", "maxGpus", "preset", "sizes", "machineImage"];

/** Mulberry32. */
function picker(seed: number): <T>(items: readonly T[]) => T {
  return <T>(items: readonly T[]) => {
    seed = (seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 15), seed | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return items[((mixed ^ (mixed >>> 14)) >>> 0) % items.length] as T;
  };
}

/** Makes one edit, and names its field. Half of the time it takes a field that has an error. */
async function editSomething({ page }: Form, pick: ReturnType<typeof picker>): Promise<string> {
  const ids = (selector: string) =>
    page.locator(selector).evaluateAll((all) => all.map((it) => it.id));
  const faulty = await ids("[aria-invalid=true]:not([readonly])");
  const all = [
    ...(await ids(".field :is(select, textarea, [type=text]):not([readonly])")),
    "sizes",
  ];
  const choices = await page.locator(".beside .tick input").all();
  const id = pick(faulty.length > 0 && pick([true, false]) ? faulty : all);
  if (choices.length > 0 && pick([true, false])) {
    await pick(choices).click();
    return "allowed";
  }
  const control = page.locator(`#${id}`);
  if (id === "sizes") await pick(await page.locator("th input").all()).click();
  else if (["source", "accelerator", "preset"].includes(id))
    await control.selectOption(pick(VALUES[id] ?? []));
  else await control.fill(pick(VALUES[id] ?? []));
  return id;
}

function factsOf(composer: Composer, entries: Entries): ClusterFacts | undefined {
  const facts = composer.readFacts({ name: "request", content: entries.request ?? "" });
  return facts.ok ? facts.result : undefined;
}

/** The fields beside the edited one that may show something else afterwards. */
function mayChange(composer: Composer, edited: string, states: [Entries, Entries]): string[] {
  const fields = [edited];
  if (edited === "source" || edited === "request") {
    // The box shows what is chosen, and the region what the facts tell.
    fields.push("source", "request");
    if (states.some((it) => factsOf(composer, it)?.cluster.region)) fields.push("region");
  }
  const exists = (it: Entries) =>
    factsOf(composer, it)?.pools?.some(({ name }) => name === it.name);
  if (["source", "request", "name"].includes(edited) && states.some(exists))
    fields.push(...OF_A_POOL);
  const picksSize = !["name", "maxGpus", "machineImage"].includes(edited);
  if (picksSize && states.some((it) => it.preset)) fields.push("sizes");
  return fields;
}

for (const [seed, start] of [FRANKFURT, IRELAND, PASTED, FRANKFURT, IRELAND].entries()) {
  test(`sequence ${String(seed)} of edits keeps the form's three promises`, async ({
    form,
    page,
  }) => {
    test.slow();
    const composer = await (await installed()).load();
    const pick = picker(seed);
    const seen = { reviews: 0, refusals: 0 };
    const steps: string[] = [];
    await form.field("Fill from").selectOption(start);
    for (let step = 0; step < 50; step++) {
      const [before, rowsBefore] = [await form.entries(), await form.sizeRows()];
      const edited = await editSomething(form, pick);
      const [after, rowsAfter] = [await form.entries(), await form.sizeRows()];
      steps.push(`${edited}=${after[edited]?.slice(0, 30) ?? ""}`);

      const free = mayChange(composer, edited, [before, after]);
      const inBoth = (size: string) => rowsBefore.includes(size) && rowsAfter.includes(size);
      const others = (entries: Entries) =>
        Object.entries({ ...entries, sizes: entries.sizes?.split(",").filter(inBoth) }).filter(
          ([id]) => id in before && id in after && !free.includes(id),
        );
      expect(others(after), steps.join("\n")).toEqual(others(before));

      const errorsAtOnce = await page.locator(".note.error").allInnerTexts();
      await form.button("Review").click();
      if (await form.button("Review").isVisible()) {
        const errors = await page.locator(".note.error").allInnerTexts();
        expect(errors, steps.join("\n")).not.toEqual([]);
        const heldBack = errors.filter((it) => !errorsAtOnce.includes(it));
        expect(
          heldBack.filter((it) => !/name is required|holds no document|weights/.test(it)),
        ).toEqual([]);
        seen.refusals++;
        continue;
      }
      expect(errorsAtOnce, steps.join("\n")).toEqual([]);
      // The facts are those of the request alone, as a server would have them.
      const findings = composer.checkArguments(
        await form.shownArguments(),
        factsOf(composer, after),
      );
      expect(
        findings.filter((it) => it.severity === "error"),
        steps.join("\n"),
      ).toEqual([]);
      seen.reviews++;
      await page.goBack();
      await expect.poll(() => form.entries()).toEqual(after);
    }
    expect(Math.min(seen.reviews, seen.refusals), JSON.stringify(seen)).toBeGreaterThan(4);
  });
}
