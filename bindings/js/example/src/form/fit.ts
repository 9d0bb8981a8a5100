// Which size hosts the preset or the user's own model, or why none does.
import type { Composer, Findings, Fit, Size, SizeQuery, SizeRow } from "gpu-pool-composer";
import type { SourceFile } from "gpu-pool-composer";
import { hourly } from "../money";
import { PRESETS } from "../samples";
import { noteOf, OWN_MODEL, wholeNumber, type Note } from "./fields";
import type { Shown } from "./state";

export interface Placement {
  /** There is none while the model's fields have an error. */
  fit: Fit | undefined;
  /** The cheapest size that hosts it, or the smallest where a price is missing. */
  host: SizeRow | undefined;
  findings: Findings;
}

/** Places the model among the sizes that the query names. */
export type Place = (query: SizeQuery) => Placement;

function modelFiles(config: string): SourceFile[] {
  return config.trim() ? [{ name: "config.json", content: config }] : [];
}

/** What is wrong with the config itself, whatever the model's other fields hold. */
export function configFaults(composer: Composer, config: string): Findings {
  if (!config) return [];
  const withAnyWeights = { model: { weightsGiB: 1 }, accelerator: "nvidia-l4" };
  const outcome = composer.sizesForModel(withAnyWeights, modelFiles(config));
  return outcome.ok ? [] : outcome.findings.filter((it) => it.file);
}

export function placeFor(composer: Composer, shown: Shown, region: string | undefined): Place {
  const model = {
    weightsGiB: shown.weights.trim() || undefined,
    context: wholeNumber(shown.context),
  };
  const isOwn = shown.preset === OWN_MODEL;
  const presets = PRESETS.filter((it) => it.name === shown.preset);
  return (among) => {
    const query = { ...among, region, rootVolume: shown.existing?.volumes?.root };
    const outcome = isOwn
      ? composer.sizesForModel({ ...query, model }, modelFiles(shown.config))
      : composer.sizes(query, presets);
    if (!outcome.ok) {
      // The library reads the config only once the query is sound.
      const isUnread = isOwn && !outcome.findings.some((it) => it.file);
      const ofConfig = isUnread ? configFaults(composer, shown.config) : [];
      return { fit: undefined, host: undefined, findings: [...ofConfig, ...outcome.findings] };
    }
    const { presetFit, sizes, findings } = outcome.result;
    const [fit] = presetFit.presets;
    const instanceType = fit?.cheapest ?? fit?.instanceType;
    return { fit, host: sizes.find((row) => row.instanceType === instanceType), findings };
  };
}

/** `best` is the placement among all sizes of the accelerator. */
export function fitNotes(
  place: Place,
  best: Placement,
  { accelerator, preset }: Shown,
  launchable: Size[],
): Note[] {
  // What there is to say of the region, the preview says.
  const aboutModel = best.findings.filter((it) => it.path !== "region");
  const notes = aboutModel.map((it) => noteOf(it, preset === OWN_MODEL ? "config" : "preset"));
  const { fit, host } = best;
  if (!fit) return notes;
  const say = (severity: Note["severity"], message: string, help?: string): Note[] => [
    { field: "preset", severity, message, help },
    ...notes,
  ];

  const other = place({}).host;
  if (!host) {
    const isAbsent = best.findings.some((it) => it.code === "not-offered");
    const reason = isAbsent ? "the region offers none" : (fit.reason ?? "");
    const help = other
      ? `choose ${other.accelerator}, whose ${other.instanceType} does`
      : "choose a smaller model, since no other accelerator here hosts it";
    return say("error", `no ${accelerator} size hosts it: ${reason}`, help);
  }
  // Where no size can launch, another field has the error.
  const chosen = launchable.length > 0 ? place({ accelerator, sizes: launchable }) : best;
  if (!chosen.host) {
    const pending = chosen.findings.filter((it) => it.code === "preset-too-large");
    notes.push(...pending.map((it): Note => ({ ...it, field: "sizes" })));
    const help = `select ${host.instanceType}, with a maximum of ${String(host.gpus)} or more GPUs`;
    return say("error", "none of the selected sizes that can launch hosts it", help);
  }
  if (fit.estimate && !fit.estimate.context) notes.push(NO_CONFIG);
  if (fit.note) notes.push({ field: "preset", severity: "warning", message: fit.note });
  const cheaper =
    other && (other.pricePerHourUSD ?? Infinity) < (host.pricePerHourUSD ?? 0)
      ? `${other.accelerator} is cheaper, ${onSize(other)}`
      : undefined;
  return say("good", `${fit.displayName ?? "the model"}, ${onSize(chosen.host)}`, cheaper);
}

const NO_CONFIG: Note = {
  field: "config",
  severity: "warning",
  message: "without a config the cache is only an allowance, so a long context may not fit",
  help: "drop the model's `config.json` here, or paste its text",
};

function onSize({ instanceType, pricePerHourUSD }: SizeRow): string {
  return `on ${instanceType}${pricePerHourUSD ? ` at ${hourly(pricePerHourUSD)} an hour` : ""}`;
}
