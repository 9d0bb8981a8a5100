/** JSON in which no value turns into "unset" on the way. */
export function toJson(value: object): string {
  // `NaN` would become `null`, and so pass as the default.
  return JSON.stringify(value, (_key, it: unknown) =>
    typeof it === "number" && !Number.isFinite(it) ? String(it) : it,
  );
}

/** Whether parsing this JSON would round a whole number. */
export function hasInexactInteger(json: string): boolean {
  if (!/\d{16}/.test(json)) return false;
  // Matching the strings too keeps their digits from counting.
  const tokens = json.match(/"(?:[^"\\]|\\.)*"|-?[\d.e+-]+/g) ?? [];
  return tokens.some((it) => /^-?\d+$/.test(it) && BigInt(it) !== BigInt(Number(it)));
}
