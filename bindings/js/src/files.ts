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
export type EncodedFile =
  { name: string; content: string; discovered: boolean } | { name: string; tooLarge: true };

/** The largest file that is read. A larger one gets the finding `input-limit`. */
export const MOST_FILE_BYTES = 16 << 20;

/** An engine takes only so many arguments in one call. */
const CHUNK_BYTES = 8192;

export function encodeFiles(files: readonly SourceFile[]): EncodedFile[] {
  return checkedList(files).map(encodeFile);
}

export function encodeFile(file: SourceFile): EncodedFile {
  const { name, content, discovered = false } = checkedFile(file);
  // A file that was discovered may be about something else, which only its start can tell.
  const isRefused = ({ length }: string | Uint8Array) => length > MOST_FILE_BYTES && !discovered;
  // Text has at least as many bytes as its length says.
  if (isRefused(content)) return { name, tooLarge: true };
  const bytes = bytesOf(name, content);
  if (isRefused(bytes)) return { name, tooLarge: true };
  return { name, content: base64(bytes.subarray(0, MOST_FILE_BYTES + 1)), discovered };
}

/** Callers without a type checker can give anything. */
export function checkedList<T>(files: readonly T[]): T[] {
  if (!Array.isArray(files)) throw new InvalidArgumentError("the files are not given as a list");
  return Array.from<T>(files);
}

export function checkedFile<T extends SourceFile>(file: T | null | undefined): T {
  if (typeof file?.name !== "string") {
    throw new InvalidArgumentError("a file is an object with a name and a content");
  }
  const { name, content } = file;
  if (typeof content === "string") return file;
  if (!ArrayBuffer.isView(content)) {
    throw new InvalidArgumentError(`${name}: the content is neither a string nor a Uint8Array`);
  }
  const { buffer, byteOffset, byteLength } = content;
  return { ...file, name, content: new Uint8Array(buffer, byteOffset, byteLength) };
}

export function bytesOf(name: string, content: string | Uint8Array): Uint8Array {
  if (typeof content !== "string") return content;
  // Encoding would put another character in its place, which could change a password silently.
  if (/\p{Surrogate}/u.test(content)) {
    throw new InvalidArgumentError(`${name}: the text has half of a surrogate pair`);
  }
  return new TextEncoder().encode(content);
}

export function base64(bytes: Uint8Array): string {
  let binary = "";
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
    binary += String.fromCharCode(...bytes.subarray(start, start + CHUNK_BYTES));
  }
  return btoa(binary);
}
