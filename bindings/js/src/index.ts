/** The rules of gpu-pool-composer in a browser or in Node. Start with {@link load}. */
import type { Composer } from "./composer.js";
import { loadWith, type LoadOptions } from "./load.js";

export type { Composer, Input, JsonSchema, ReviewOptions, Unchecked } from "./composer.js";
export type { Outcome } from "./core.js";
export { AbortedError, InvalidArgumentError } from "./errors.js";
export { MOST_FILE_BYTES, type SourceFile } from "./files.js";
export type { LoadOptions } from "./load.js";
export { readModelFile, type ModelSource } from "./model.js";
export type * from "./types.js";

/**
 * Loads and compiles the module. Do it once, and share the composer.
 *
 * @example
 * const composer = await load();
 */
export function load(options?: LoadOptions): Promise<Composer> {
  return loadWith(download, options);
}

async function download(address: string | URL): Promise<ArrayBuffer> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${response.url} gives HTTP ${String(response.status)}`);
  return response.arrayBuffer();
}
