// The sizes to choose from, and which of them are selected.
import type { Accelerator, Composer, Size, SizeRow, Sizes } from "gpu-pool-composer";
import type { PoolValues } from "./fields";

/** While the region is half typed, the table stays, without prices. */
export function offerFor(composer: Composer, accelerator: Accelerator, region?: string): Sizes {
  const outcome = composer.sizes({ accelerator, region });
  if (outcome.ok) return outcome.result;
  if (!region) throw new Error(outcome.findings[0]?.message);
  return offerFor(composer, accelerator);
}

/** A preset's `host` takes the place of the sizes that were picked before it. */
export function selectedSizes(values: PoolValues, rows: readonly SizeRow[], host?: Size): Size[] {
  const offered = rows.map((row) => row.size);
  if (host) return offered.filter((size) => values.sizesSincePreset[size] ?? size === host);
  return values.sizes.filter((size) => offered.includes(size));
}

/** The edit for a tick. It leaves the sizes that this table has no row for. */
export function tickSize(
  { sizes, sizesSincePreset }: PoolValues,
  rows: readonly SizeRow[],
  ticked: Size,
  isOn: boolean,
): Partial<PoolValues> {
  const inOrder = [...new Set([...rows.map((row) => row.size), ...sizes])];
  return {
    sizes: inOrder.filter((size) => (size === ticked ? isOn : sizes.includes(size))),
    sizesSincePreset: { ...sizesSincePreset, [ticked]: isOn },
  };
}
