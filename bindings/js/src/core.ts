import { AbortedError, InvalidArgumentError } from "./errors.js";
import { hasInexactInteger, toJson } from "./json.js";
import type { Finding, Findings } from "./types.js";

/** A result, or every finding of a refusal. Warnings that refuse nothing are in the result. */
export type Outcome<T> = { ok: true; result: T } | { ok: false; findings: Findings };

type Answer<T> = { result: T } | { refused: Findings } | { invalid: string };

interface Exports {
  memory: WebAssembly.Memory;
  input(length: number): number;
  call(): bigint;
}

/** An instance's memory never shrinks, so one that has grown past this is not used again. */
const MOST_IDLE_BYTES = 16 << 20;

const INEXACT_INTEGER: Finding = {
  code: "out-of-range",
  severity: "error",
  path: "",
  message: "the result has a whole number that JavaScript cannot keep exactly",
  help: "put each number beyond 2^53 in double quotes, or render the objects as text",
};

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** Runs the module's operations. `docs/go.md` describes the protocol. */
export class Core {
  readonly #module: WebAssembly.Module;
  #idle: WebAssembly.Instance | undefined;

  constructor(module: WebAssembly.Module, instance: WebAssembly.Instance) {
    this.#module = module;
    this.#idle = instance;
  }

  /** Runs an operation that may refuse its input. */
  attempt<T>(op: string, args: object): Outcome<T> {
    const call = encoder.encode(toJson({ ...args, op }));
    const text = this.#exchange(call);
    if (hasInexactInteger(text)) return { ok: false, findings: [INEXACT_INTEGER] };
    const answer = JSON.parse(text) as Answer<T>;
    if ("invalid" in answer) throw new InvalidArgumentError(answer.invalid);
    if ("refused" in answer) return { ok: false, findings: answer.refused };
    return { ok: true, result: answer.result };
  }

  /** Runs an operation that has a result for any input. */
  run(op: string, args: object): unknown {
    const outcome = this.attempt(op, args);
    if (outcome.ok) return outcome.result;
    throw new InvalidArgumentError(outcome.findings.map((it) => it.message).join("; "));
  }

  #exchange(call: Uint8Array): string {
    // A trap leaves an instance in any state, so it is put back only after a call that ends well.
    let instance = this.#idle;
    this.#idle = undefined;
    try {
      instance ??= new WebAssembly.Instance(this.#module);
      const wasm = instance.exports as unknown as Exports;
      // WebAssembly's integers arrive signed.
      const address = wasm.input(call.length) >>> 0;
      new Uint8Array(wasm.memory.buffer).set(call, address);
      const place = BigInt.asUintN(64, wasm.call());
      const [start, length] = [Number(place >> 32n), Number(BigInt.asUintN(32, place))];
      const answer = decoder.decode(new Uint8Array(wasm.memory.buffer, start, length));
      if (wasm.memory.buffer.byteLength <= MOST_IDLE_BYTES) this.#idle = instance;
      return answer;
    } catch (cause) {
      throw new AbortedError("the call was aborted, perhaps because it ran out of memory", {
        cause,
      });
    }
  }
}
