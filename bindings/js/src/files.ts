import { InvalidArgumentError } from "./errors.js";

/** A file's name and content. The package reads no files itself. */
export interface SourceFile {
  /** The name that findings carry. In a repository, it is the path from the top. */
  name: string;
  /** Give the bytes where you have them, since the library knows the encodings of editors. */
  content: string | Uint8Array;
  /** Whether it was found by searching a folder. Unrelated content in such a file is no error. */
  discovered?: boolean;
}

/** A file as the module takes it. */
export interface EncodedFile extends SourceFile {
  content: string;
}

/** An engine takes only so many arguments in one call. */
const CHUNK_BYTES = 8192;

export function encodeFile(file: SourceFile): EncodedFile {
  const bytes = bytesOf(file);
  let binary = "";
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
    binary += String.fromCharCode(...bytes.subarray(start, start + CHUNK_BYTES));
  }
  return { name: file.name, content: btoa(binary), discovered: file.discovered ?? false };
}

function bytesOf({ name, content }: SourceFile): Uint8Array {
  if (typeof content !== "string") {
    if (ArrayBuffer.isView(content)) {
      return new Uint8Array(content.buffer, content.byteOffset, content.byteLength);
    }
    throw new InvalidArgumentError(`${name}: the content is neither a string nor a Uint8Array`);
  }
  // Encoding would put another character in its place, which could change a password silently.
  if (/\p{Surrogate}/u.test(content)) {
    throw new InvalidArgumentError(`${name}: the text has half of a surrogate pair`);
  }
  return new TextEncoder().encode(content);
}
