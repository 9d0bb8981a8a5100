import type { SourceFile } from "./files.js";

/** One file of a model's folder, of which the content may be only the start. */
export interface ModelSource extends SourceFile {
  /** The size of the whole file, if the content is only its start. */
  size?: number;
}

const MOST_JSON_BYTES = 64 << 20;
/** This much shows whether a file is Git LFS's pointer to the real one. */
const START_BYTES = 1024;

/**
 * Reads as much of a model's file as `sizesForModel` looks at, and none of its weights.
 *
 * @example
 * const files = await Promise.all(dropped.map((file) => readModelFile(file.name, file)));
 */
export async function readModelFile(name: string, blob: Blob): Promise<ModelSource> {
  const start = async (length: number) => blob.slice(0, length).arrayBuffer();
  let length = START_BYTES;
  if (/(config|index)\.json$/i.test(name)) {
    length = MOST_JSON_BYTES;
  } else if (/\.safetensors$/i.test(name) && blob.size >= 8) {
    const headerBytes = Number(new DataView(await start(8)).getBigUint64(0, true));
    if (headerBytes <= MOST_JSON_BYTES) length = 8 + headerBytes;
  }
  return { name, size: blob.size, content: new Uint8Array(await start(length)) };
}
