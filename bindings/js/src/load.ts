import { Composer } from "./composer.js";
import { Core } from "./core.js";

/** The options of `load`. */
export interface LoadOptions {
  /** The address or the bytes of `core.wasm`, where it does not lie beside the package's code. */
  wasm?: string | URL | BufferSource;
}

/** Compiles the module, which `read` gets from an address. */
export async function loadWith(
  read: (address: string | URL) => Promise<BufferSource>,
  // Bundlers know this form, and copy the file.
  { wasm = new URL("./core.wasm", import.meta.url) }: LoadOptions = {},
): Promise<Composer> {
  const bytes = typeof wasm === "string" || wasm instanceof URL ? await read(wasm) : wasm;
  const { module, instance } = await WebAssembly.instantiate(bytes);
  return new Composer(new Core(module, instance));
}
