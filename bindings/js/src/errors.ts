/** The call itself is wrong, as with a file that is no text. A faulty request is refused instead. */
export class InvalidArgumentError extends Error {
  override readonly name = "InvalidArgumentError";
}

/** The module has trapped, perhaps because it ran out of memory. The next call starts afresh. */
export class AbortedError extends Error {
  override readonly name = "AbortedError";
}
