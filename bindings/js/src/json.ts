import { InvalidArgumentError } from "./errors.js";

const JSON_TYPES = ["Object", "Array", "String", "Number", "Boolean", "Null", "Undefined"];

/** JSON in which no value turns into "unset" on the way. */
export function toJson(value: object): string {
  try {
    return JSON.stringify(value, kept);
  } catch (cause) {
    if (cause instanceof InvalidArgumentError) throw cause;
    const message = "a value cannot be written as JSON, perhaps because it contains itself";
    throw new InvalidArgumentError(message, { cause });
  }
}

function kept(_key: string, value: unknown): unknown {
  // JSON would drop a function, and empty a Map.
  const type = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (!JSON_TYPES.includes(type)) throw new InvalidArgumentError(`JSON has no ${type}`);
  // `NaN` would become `null`, and so pass as the default.
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
}

/** Whether parsing this JSON would round a whole number. */
export function hasInexactInteger(json: string): boolean {
  if (!/\d{16}/.test(json)) return false;
  // Matching the strings too keeps their digits from counting.
  const tokens = json.match(/"(?:[^"\\]|\\.)*"|-?[\d.e+-]+/g) ?? [];
  return tokens.some((it) => /^-?\d+$/.test(it) && BigInt(it) !== BigInt(Number(it)));
}
