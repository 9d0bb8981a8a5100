/** JSON in which no value turns into "unset" on the way. */
export function toJson(value: object): string {
  // `NaN` would become `null`, and so pass as the default.
  return JSON.stringify(value, (_key, it: unknown) =>
    typeof it === "number" && !Number.isFinite(it) ? String(it) : it,
  );
}
