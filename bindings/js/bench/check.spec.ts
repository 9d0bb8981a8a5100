// Times the whole check of the form inside the built page. It prints, and fails for no time.
import { expect } from "@playwright/test";
import type { Composer } from "../src/index.js";
import { test } from "../test/support/form.js";
import { fixture, MODEL_CONFIG } from "../test/support/rust.js";

/** The exports of `example/probe.ts`. */
interface Probe {
  load(): Promise<Composer>;
  initialState(composer: Composer): object;
  edited(composer: Composer, state: object, edit: object): object;
  checkForm(composer: Composer, state: object): { faultyFields: string[] };
}

const name = "gpu-chat";
const CASES = [
  { label: "a good pool with a preset", faults: 0, edits: [{ name, preset: "chat-8b" }] },
  {
    label: "three faults",
    faults: 3,
    edits: [{ name: "GPU", zones: "us-east-1a", sizes: ["12xlarge"], maxGpus: "2" }],
  },
  { label: "a preset that fits nowhere", faults: 1, edits: [{ name, preset: "reasoner-400b" }] },
  {
    label: "a cluster with two pools and both companions",
    faults: 0,
    edits: [{ request: fixture("production.yaml").content }, { name, preset: "chat-8b" }],
  },
  {
    label: "a model of the user's own",
    faults: 0,
    edits: [{ name, preset: "config.json", config: MODEL_CONFIG, weights: "15" }],
  },
  { label: "a pool that exists", faults: 0, edits: [{ name: "embeddings" }] },
  {
    label: "a pool that exists, changed for a preset",
    faults: 0,
    edits: [{ name: "embeddings" }, { preset: "chat-8b" }],
  },
];

for (const { label, faults, edits } of CASES) {
  test(label, async ({ form }) => {
    const { times, faultyFields } = await form.page.evaluate(
      async ({ address, edits }) => {
        const probe = (await import(address)) as Probe;
        const composer = await probe.load();
        let state = probe.initialState(composer);
        for (const edit of edits) state = probe.edited(composer, state, edit);
        // The browser's clock ticks in tenths of a millisecond, so each sample is ten checks.
        const sample = () => {
          const start = performance.now();
          for (let check = 0; check < 10; check++) probe.checkForm(composer, state);
          return (performance.now() - start) / 10;
        };
        const times = Array.from({ length: 250 }, sample).slice(50);
        return { times, faultyFields: probe.checkForm(composer, state).faultyFields };
      },
      { address: "/probe.js", edits },
    );
    expect(faultyFields).toHaveLength(faults);
    times.sort((a, b) => a - b);
    const at = (share: number) => times[Math.floor(times.length * share)]?.toFixed(2) ?? "";
    console.log(`${label}: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms`);
  });
}
