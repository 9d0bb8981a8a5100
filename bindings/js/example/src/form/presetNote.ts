import type { Composer, Preview, Sizes } from "gpu-pool-composer";
import { hourly } from "../money";
import type { Note, Values } from "./fields";
import { cheapestHost, fitOf, offerFor } from "./offer";

/** Says which size hosts the chosen preset, or why none does. */
export function presetNote(
  composer: Composer,
  { preset, accelerator }: Values,
  offer: Sizes,
  preview: Preview | undefined,
): Note | undefined {
  if (!preset) return undefined;
  const best = cheapestHost(offer, preset);
  if (!best) {
    const other = cheapestHost(offerFor(composer, undefined, offer.region ?? "").offer, preset);
    return {
      severity: "error",
      message: `no ${accelerator} size hosts it: ${fitOf(offer, preset)?.reason ?? ""}`,
      help: other
        ? `choose ${other.accelerator}, whose ${other.instanceType} does`
        : "choose a smaller model, since no other accelerator here hosts it",
    };
  }
  if (!preview) return undefined;
  const chosen = cheapestHost(preview, preset);
  if (!chosen) {
    return {
      severity: "error",
      message: "none of the selected sizes that can launch hosts it",
      help: `select ${best.instanceType}, with a maximum of ${String(best.gpus)} or more GPUs`,
    };
  }
  const price = chosen.pricePerHourUSD ? ` at ${hourly(chosen.pricePerHourUSD)} an hour` : "";
  const title = fitOf(offer, preset)?.displayName ?? preset;
  return { severity: "good", message: `${title}, on ${chosen.instanceType}${price}` };
}
