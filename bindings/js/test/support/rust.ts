// The fixtures, and what the Rust command makes of them.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect } from "@playwright/test";
import type { Verdict } from "../../src/index.js";

export interface TextFile {
  name: string;
  content: string;
}

const FOLDER = "../../fixtures/requests";
const COMMAND = process.env.GPU_POOL ?? resolve("../../target/debug/gpu-pool");

export function fixture(name: string): TextFile {
  return { name, content: readFileSync(join(FOLDER, name), "utf8") };
}

export const FIXTURES = readdirSync(FOLDER).map(fixture);

export const MODEL_CONFIG = readFileSync("../../fixtures/models/chat-8b/config.json", "utf8");

/** Each fixture with a faulty version and a misspelt key, and text that is no YAML. */
export const FAULTY: TextFile[] = [
  ...FIXTURES.map(({ name, content }) => ({
    name: `faulty-${name}`,
    content: content.replace(/1\.3\d\.\d+/, "läst 🚀").replace("baseDomain", "baseDoman"),
  })),
  { name: "broken.yaml", content: "cluster: [\n" },
];

/** What the command prints, in a folder that has these files. */
export function gpuPool(args: string[], ...files: TextFile[]): string {
  const cwd = mkdtempSync(join(tmpdir(), "gpu-pool-"));
  for (const { name, content } of files) writeFileSync(join(cwd, name), content);
  const { stdout, stderr, status } = spawnSync(COMMAND, args, { cwd, encoding: "utf8" });
  rmSync(cwd, { recursive: true });
  if (status === null) throw new Error(`no ${COMMAND}: run cargo build --features cli`);
  if (status > 1) throw new Error(stderr);
  return stdout;
}

export function gpuPoolJson(args: string[], ...files: TextFile[]): unknown {
  return JSON.parse(gpuPool([...args, "--output", "json"], ...files));
}

/** The outcome that `compose` must have, as far as objects and findings go. */
export function composedByRust(file: TextFile): object {
  const { findings } = gpuPoolJson(["check", file.name], file) as Verdict;
  if (findings.some((it) => it.severity === "error")) return { ok: false, findings };
  const { items } = gpuPoolJson(["compose", file.name], file) as { items: unknown[] };
  return { ok: true, result: { objects: items, warnings: findings, pools: expect.any(Array) } };
}
