// The tarball, installed outside the checkout, in Node.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, test } from "@playwright/test";
import type { Composer, Findings, Outcome, Request } from "../src/index.js";
import { installed, outside } from "./support/installed.js";
import { composedByRust, FAULTY, fixture, FIXTURES } from "./support/rust.js";
import { gpuPool, gpuPoolJson, MODEL_CONFIG } from "./support/rust.js";

const MINIMAL = fixture("minimal.yaml");
let composer: Composer;

test.beforeAll(async () => {
  composer = await (await installed()).load();
});

function resultOf<T>(outcome: Outcome<T>): T {
  if (!outcome.ok) throw new Error(JSON.stringify(outcome.findings));
  return outcome.result;
}

function brief(found: Findings | Outcome<unknown>): string[] {
  const findings = Array.isArray(found) ? found : found.ok ? [] : found.findings;
  return findings.map((it) => `${it.code} ${it.path}`);
}

/** Runs a program in which the module can have no more than 16 MiB. */
function printedWithLittleMemory(program: string, ...args: string[]): string {
  const flags = ["--wasm-max-mem-pages=256", "--input-type=module", "--eval", program];
  return execFileSync("node", [...flags, "--", ...args], { cwd: outside() })
    .toString()
    .trim();
}

for (const file of [...FIXTURES, ...FAULTY]) {
  test(`${file.name} gives the objects and findings of Rust`, () => {
    const outcome = composer.compose([file]);
    expect(outcome).toEqual(composedByRust(file));
    expect(outcome.ok).toBe(FIXTURES.includes(file));
    expect(composer.check([file])).toEqual(gpuPoolJson(["check", file.name], file));
    if (outcome.ok) {
      expect(resultOf(composer.render([file])).text).toBe(gpuPool(["compose", file.name], file));
    }
  });
}

test("a request as an object gives what its file does", () => {
  const file = fixture("lab.json");
  const request = JSON.parse(file.content) as Request;
  const { objects } = resultOf(composer.compose([file]));
  expect(resultOf(composer.compose(request)).objects).toEqual(objects);
  expect(composer.check(request).checked.pools).toBe(request.pools.length);
});

test("a file's bytes give the same in any encoding that an editor saves", () => {
  const windows = `\ufeff${MINIMAL.content.replaceAll("\n", "\r\n")}# ${"é".repeat(20_000)}\r\n`;
  for (const content of [windows, Buffer.from(windows), Buffer.from(windows, "utf16le")]) {
    expect(composer.compose([{ ...MINIMAL, content }])).toEqual(composer.compose([MINIMAL]));
  }
});

test("a plan and the sizes are those of Rust", () => {
  const next = { name: "next.yaml", content: `${MINIMAL.content}    accelerator: nvidia-t4\n` };
  const { text, impact, ...plan } = resultOf(composer.plan([MINIMAL], [next]));
  expect(plan).toEqual(gpuPoolJson(["plan", MINIMAL.name, next.name], MINIMAL, next));
  expect([impact, text]).toEqual(["replaces-nodes", expect.stringContaining("nvidia-t4")]);

  const content = readFileSync("example/src/samples/coder-32b-fp8.yaml", "utf8");
  const preset = { name: "preset.yaml", content };
  const sizes = resultOf(composer.sizes({ region: "eu-west-2" }, [preset]));
  const flags = ["--region", "eu-west-2", "--presets", preset.name];
  expect(sizes).toEqual(gpuPoolJson(["sizes", ...flags], preset));
});

test("a model's files give the size that Rust gives, and its weights are not read", async () => {
  const config = { name: "config.json", content: MODEL_CONFIG };
  const query = { region: "eu-central-1", model: { weightsGiB: 15, context: 8192 } };
  const flags = ["--region", query.region, "--weights", "15", "--context", "8192"];
  expect(resultOf(composer.sizesForModel(query, [config]))).toEqual(
    gpuPoolJson(["sizes", "--model", config.name, ...flags], config),
  );

  const { readModelFile } = await installed();
  const header = JSON.stringify({ a: { dtype: "BF16", data_offsets: [0, 5000] } }).padEnd(2000);
  const shard = new Blob([new BigUint64Array([2000n]), header, new Uint8Array(5000)]);
  const files = await Promise.all([
    readModelFile("config.json", new Blob([MODEL_CONFIG.padStart(2000)])),
    readModelFile("model.safetensors", shard),
  ]);
  expect(files[1].content).toHaveLength(2008);
  const ofAnotherFrame = {
    size: shard.size,
    slice: shard.slice.bind(shard),
    arrayBuffer: () => shard.arrayBuffer(),
  };
  expect(await readModelFile("model.safetensors", ofAnotherFrame as Blob)).toEqual(files[1]);
  const [row] = resultOf(composer.sizesForModel({}, files)).presetFit.presets;
  expect(row?.estimate?.weightsBytes).toBe(5000);
});

test("a check says what it could not see, and lets allowed findings through", () => {
  const manifests = resultOf(composer.render([MINIMAL])).text;
  const overlay = "resources: [pool.yaml]\nnamePrefix: eu-\n";
  const files = [
    { name: "wc1/pool.yaml", content: manifests, discovered: true },
    { name: "wc1/kustomization.yaml", content: overlay, discovered: true },
  ];
  expect(composer.check(files).findings.map((it) => it.code)).toContain("cannot-tell");

  const tooFew = { ...MINIMAL, content: `${MINIMAL.content}    sizes: [48xlarge]\n` };
  const { findings } = composer.check([tooFew], { allow: ["no-node-fits"] });
  expect(findings).toMatchObject([{ code: "no-node-fits", severity: "warning" }]);
});

test("with a cluster's facts, the arguments show faults that they hide without", () => {
  const call = { cluster: "wc1", name: "gpu-chat", zones: ["us-east-1a"], maxGpus: 0 };
  const facts = resultOf(composer.readFacts(MINIMAL));
  expect(brief(composer.checkArguments(call))).toEqual(["out-of-range maxGpus"]);
  expect(brief(composer.checkArguments(call, facts))).toEqual([
    "out-of-range maxGpus",
    "conflict zones[0]",
  ]);
});

test("a refusal gives the Dev Portal the nodes that stand in the way", () => {
  const findings = composer.checkArguments({ cluster: "wc1", name: "gpu-l4", maxGpus: 0 });
  expect(composer.portalFields({ findings })).toEqual({ warnings: [] });
  const busy = findings.map((it) => ({ ...it, code: "pool-in-use", about: { nodes: ["a"] } }));
  expect(composer.portalFields({ findings: busy }).refused?.nodes).toEqual(["a"]);
});

test("a number that is none never passes as the default", () => {
  for (const maxGpus of [NaN, Infinity]) {
    const findings = composer.checkArguments({ cluster: "wc1", name: "gpu-l4", maxGpus });
    expect(brief(findings)).toEqual(["wrong-type maxGpus"]);
  }
});

test("a whole number that JavaScript would round is refused, and stays exact as text", () => {
  const withNumber = (digits: string) => [
    { ...MINIMAL, content: `${MINIMAL.content}    extraValues: {global: {id: ${digits}}}\n` },
  ];
  expect(brief(composer.compose(withNumber("9007199254740993")))).toEqual(["out-of-range "]);
  expect(composer.compose(withNumber("9007199254740992")).ok).toBe(true);
  expect(composer.compose(withNumber('"9007199254740993"')).ok).toBe(true);
  const { text } = resultOf(composer.render(withNumber("9007199254740993")));
  expect(text).toContain("id: 9007199254740993");
});

test("only a Pulumi program can be given a name", () => {
  expect(resultOf(composer.render([MINIMAL], "pulumi", "ours")).text).toMatch(/^name: ours\n/);
  expect(() => composer.render([MINIMAL], "argocd", "ours")).toThrow("only Pulumi");
});

test("no files is no success", () => {
  for (const outcome of [composer.compose([]), composer.render([]), composer.check([]).findings]) {
    expect(brief(outcome)).toEqual(["empty-input "]);
  }
});

test("a faulty query or price list is refused with findings", () => {
  expect(brief(composer.sizes({ region: "Frankfurt" }))).toEqual(["invalid-value region"]);
  expect(composer.withPrices({ name: "rates.csv", content: "a,b\n1,2\n" }).ok).toBe(false);
});

test("own prices reach the previews, summaries and plans of that composer alone", () => {
  const content = "region,instanceType,usdPerHour\neu-central-1,g6.4xlarge,2\n";
  const priced = resultOf(composer.withPrices({ name: "rates.csv", content }));
  const facts = resultOf(composer.readFacts(MINIMAL));
  const ceilings = (it: Composer) =>
    [
      it.previewNodePool({ cluster: "wc1", name: "gpu-chat" }, facts).pool?.summary.cost,
      resultOf(it.compose([MINIMAL])).pools[0]?.cost,
      resultOf(it.plan([], [MINIMAL])).pools[0]?.cost,
    ].map((cost) => cost?.ceilingPerMonthUSD);
  expect(ceilings(priced)).toEqual(Array(3).fill(4 * 2 * 730));
  expect(ceilings(composer)).not.toContain(4 * 2 * 730);
});

test("the schemas are those of Rust", () => {
  const schema = (name: string): unknown => JSON.parse(gpuPool(["schema", name]));
  const require = createRequire(outside("entry.js"));
  expect(composer.requestSchema()).toEqual(schema("request"));
  expect(composer.valuesSchema()).toEqual(schema("values"));
  expect(composer.valuesSchema("0.7.2")).not.toEqual(schema("values"));
  expect(require("gpu-pool-composer/schemas/api.schema.json")).toEqual(schema("api"));
  expect(require("gpu-pool-composer/schemas/tools.json")).toEqual(schema("tools"));
});

test("a wrong call throws, and names no credential", async () => {
  const { InvalidArgumentError } = await installed();
  const calls = [
    () => composer.requestSchema("newest"),
    () => composer.compose([{ name: "a.yaml", content: "password: hunter2\ud800" }]),
    () => composer.compose([{ name: "a.yaml", content: new ArrayBuffer(8) as never }]),
  ];
  for (const call of calls) {
    expect(call).toThrow(InvalidArgumentError);
    expect(call).not.toThrow("hunter2");
  }
});

test("whatever stands in the place of an argument, the answer is a finding or that error", async () => {
  const { InvalidArgumentError, readModelFile } = await installed();
  const cycle: unknown[] = [];
  cycle.push(cycle);
  const odd = [
    4n,
    null,
    undefined,
    "\ud800",
    { "\udc00": 1 },
    7,
    cycle,
    Symbol(),
    () => 4,
    new Map(),
  ];
  const facts = resultOf(composer.readFacts(MINIMAL));
  const call = { cluster: "wc1", name: "gpu-chat" };
  const sound: Record<string, unknown[]> = {
    checkArguments: [call, facts],
    readFacts: [MINIMAL],
    previewNodePool: [call, facts, []],
    portalFields: [{ findings: [] }],
    sizes: [{}, []],
    sizesForModel: [{}, []],
    withPrices: [MINIMAL],
    compose: [[MINIMAL]],
    render: [[MINIMAL], "pulumi", "ours"],
    check: [[MINIMAL], {}],
    plan: [[MINIMAL], [MINIMAL], {}],
    requestSchema: ["0.8.0"],
    valuesSchema: ["0.8.0"],
  };
  const inFiles = (it: unknown) => [
    { name: it, content: "" },
    { name: "a", content: it },
  ];
  const values = odd.flatMap((it) => [
    it,
    [it],
    { ...call, maxGpus: it, allow: it },
    ...inFiles(it),
    inFiles(it),
  ]);
  const thrown = new Set<unknown>();
  for (const [method, args] of Object.entries(sound)) {
    for (const place of args.keys()) {
      for (const value of values) {
        const given = args.map((it, index) => (index === place ? value : it));
        try {
          Reflect.apply(Reflect.get(composer, method) as () => unknown, composer, given);
        } catch (error) {
          thrown.add(error instanceof InvalidArgumentError || `${method}: ${String(error)}`);
        }
      }
    }
  }
  expect([...thrown]).toEqual([true]);
  await expect(readModelFile("config.json", null as never)).rejects.toThrow(InvalidArgumentError);

  // JSON would leave these out or empty them, and the default would pass for them.
  for (const maxGpus of [4n, () => 4, Symbol(), new Map()]) {
    expect(() => composer.checkArguments({ ...call, maxGpus })).toThrow(InvalidArgumentError);
  }
  expect(brief(composer.checkArguments({ ...call, zones: [null] }))).toEqual([
    "wrong-type zones[0]",
  ]);
});

test("an oversized file gets the finding of Rust, without being copied", async () => {
  const { MOST_FILE_BYTES } = await installed();
  const file = (content: string) => ({ name: "big.yaml", content });
  const atLimit = MINIMAL.content.padEnd(MOST_FILE_BYTES, "#");
  expect(composer.compose([file(atLimit)]).ok).toBe(true);
  for (const big of [file(`${atLimit}#`), file(`${atLimit.slice(0, -1)}é`)]) {
    expect(composer.check([MINIMAL, big])).toEqual(
      gpuPoolJson(["check", MINIMAL.name, big.name], MINIMAL, big),
    );
  }

  // With 16 MiB of memory, the module would trap if it were given such a file.
  const program = `
    import { load } from "gpu-pool-composer";
    const composer = await load();
    for (const content of [new Uint8Array(2 ** 30), "#".repeat(2 ** 28)]) {
      const file = { name: "config.json", content };
      const outcomes = [
        composer.compose([file]), composer.check([file]), composer.plan([], [file]),
        composer.readFacts(file), composer.withPrices(file), composer.sizesForModel({}, [file]),
      ];
      for (const { findings } of outcomes) console.log(findings[0].code);
    }`;
  expect(printedWithLittleMemory(program)).toBe(Array(12).fill("input-limit").join("\n"));
});

test("a trap fails that call alone", () => {
  const program = `
    import { load } from "gpu-pool-composer";
    const composer = await load();
    const outcome = (content) => {
      try { return composer.compose([{ name: "a.yaml", content }]).ok; }
      catch (error) { return error.name + " by " + error.cause.name; }
    };
    const [good, huge] = [process.argv[1], "pools: [" + "{a: b},".repeat(300_000) + "]"];
    console.log([good, huge, good, huge, huge, good].map(outcome).join());`;
  // 16 MiB are too few for the second file, so the real module runs out of memory.
  const printed = printedWithLittleMemory(program, MINIMAL.content);
  const trap = "AbortedError by RuntimeError";
  expect(printed).toBe([true, trap, true, trap, trap, true].join());
});

test("it has the Go package's module, its own types, and no dependency", async () => {
  const require = createRequire(outside("entry.js"));
  const path = require.resolve("gpu-pool-composer/core.wasm");
  expect(readFileSync(path).equals(readFileSync("../go/core.wasm"))).toBe(true);
  for (const wasm of [path, readFileSync(path)]) {
    expect((await (await installed()).load({ wasm })).accelerators()).toHaveLength(4);
  }
  expect(require("gpu-pool-composer/package.json")).not.toHaveProperty("dependencies");
  execFileSync("node_modules/.bin/tsc", ["--project", outside()], { stdio: "inherit" });
});
