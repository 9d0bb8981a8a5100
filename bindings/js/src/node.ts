/** The entry point for Node, whose `fetch` reads no files. */
import { readFile } from "node:fs/promises";
import type { Composer } from "./composer.js";
import { loadWith, type LoadOptions } from "./load.js";

export * from "./index.js";

/** As in `index.ts`, but an address is that of a file. */
export function load(options?: LoadOptions): Promise<Composer> {
  return loadWith((address) => readFile(address), options);
}
