import { InvalidArgumentError } from "./errors.js";
import { base64, bytesOf, checkedFile, checkedList, MOST_FILE_BYTES } from "./files.js";
import type { SourceFile } from "./files.js";

/** One file of a model's folder, of which the content may be only the start. */
export interface ModelSource extends SourceFile {
  /** The size of the whole file, if the content is only its start. */
  size?: number;
}

/** The largest index or header that is read. */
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
  // A Blob from another frame is no `instanceof` this one's.
  if (typeof name !== "string" || typeof (blob as Blob | null)?.arrayBuffer !== "function") {
    throw new InvalidArgumentError("a model's file is read from a name and a Blob");
  }
  const start = async (length: number) => new Uint8Array(await blob.slice(0, length).arrayBuffer());
  const content = await start(bytesToRead(name, blob.size, await start(8)));
  return { name, size: blob.size, content };
}

/** Of a large file, such as a whole shard of weights, only what is looked at is copied. */
export function encodeModelFiles(files: readonly ModelSource[]): object[] {
  return checkedList(files).map((file) => {
    const { name, content, size } = checkedFile(file);
    const isLarge = content.length > MOST_FILE_BYTES;
    const needed = isLarge ? content.slice(0, bytesToRead(name, content.length, content)) : content;
    const bytes = bytesOf(name, needed);
    return { name, content: base64(bytes), size: size ?? Math.max(content.length, bytes.length) };
  });
}

/** A file that is past its limit is not parsed, so its start is enough. */
function bytesToRead(name: string, size: number, start: string | Uint8Array): number {
  if (/config\.json$/i.test(name) && size <= MOST_FILE_BYTES) return size;
  if (/index\.json$/i.test(name) && size <= MOST_JSON_BYTES) return size;
  if (/\.safetensors$/i.test(name) && size >= 8 && typeof start !== "string") {
    const header = Number(new DataView(start.buffer, start.byteOffset).getBigUint64(0, true));
    if (header <= MOST_JSON_BYTES) return 8 + header;
  }
  return START_BYTES;
}
