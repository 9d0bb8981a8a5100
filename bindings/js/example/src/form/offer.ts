// The sizes to choose from, and which of them hosts a preset.
import type { Accelerator, Composer, Findings, Fit, SizeRow, Sizes } from "gpu-pool-composer";
import { PRESETS } from "../samples";

/** The sizes of one accelerator or of all, and what there is to say about the region. */
export function offerFor(
  composer: Composer,
  accelerator: Accelerator | undefined,
  region: string,
): { offer: Sizes; aboutRegion: Findings } {
  const outcome = composer.sizes({ accelerator, region: region || undefined }, PRESETS);
  if (outcome.ok) {
    const aboutRegion = outcome.result.findings.filter((it) => it.path === "region");
    return { offer: outcome.result, aboutRegion };
  }
  if (!region) throw new Error(outcome.findings[0]?.message);
  // While the region is half typed, the table stays, without prices.
  return { offer: offerFor(composer, accelerator, "").offer, aboutRegion: outcome.findings };
}

export function fitOf({ presetFit }: Pick<Sizes, "presetFit">, preset: string): Fit | undefined {
  return presetFit.presets.find((it) => it.preset === preset);
}

/** Where a price is missing, it is the smallest size that hosts the preset. */
export function cheapestHost(
  offer: Pick<Sizes, "sizes" | "presetFit">,
  preset: string,
): SizeRow | undefined {
  const fit = fitOf(offer, preset);
  const instanceType = fit?.cheapest ?? fit?.instanceType;
  return offer.sizes.find((row) => row.instanceType === instanceType);
}
