// The whole check of the form, which runs after each edit.
import type { ClusterFacts, Composer, CreateArguments, Findings } from "gpu-pool-composer";
import type { Preview, Size, SizeRow, Unchecked } from "gpu-pool-composer";
import { consentArguments } from "./consent";
import { FIELD_NAMES, noteOf, wholeNumber, type FieldName, type Note } from "./fields";
import { fitNotes, placeFor, type Placement } from "./fit";
import { offerFor, selectedSizes } from "./offer";
import { shownOf, type FormState, type Shown } from "./state";

export interface FormCheck {
  shown: Shown;
  toolArguments: Unchecked<CreateArguments>;
  /** There is none while the request cannot be read. */
  preview: Preview | undefined;
  /** Every size of the accelerator. */
  rows: SizeRow[];
  selected: Size[];
  /** Where the preset or the model fits best. */
  best: Placement | undefined;
  notes: Note[];
  /** The fields with an error, which keep the pool from its review. */
  faultyFields: FieldName[];
}

export function checkForm(composer: Composer, state: FormState): FormCheck {
  const shown = shownOf(state);
  const { accelerator, allowed } = shown;
  const facts = completedFacts(shown);
  const offer = offerFor(composer, accelerator, facts && regionOf(composer, shown, facts));

  // Whoever allows `not-offered` knows the region better than the library's table does.
  const isDisputed =
    allowed.includes("not-offered") && offer.findings.some((it) => it.code === "not-offered");
  const place = placeFor(composer, shown, isDisputed ? undefined : (offer.region ?? undefined));
  const best = shown.preset ? place({ accelerator }) : undefined;
  const selected = selectedSizes(shown, offer.sizes, best?.host?.size);

  const call = argumentsOf(shown, selected);
  const preview =
    facts && composer.previewNodePool({ ...call, ...consentArguments(allowed) }, facts);
  const findings = preview?.findings ?? [...shown.requestFaults, ...withoutCluster(composer, call)];
  const notes = findings.map((it) => noteOf(it, "request")).map(requiringImage);
  if (selected.length === 0) notes.unshift(NO_SIZE);
  if (best) notes.push(...fitNotes(place, best, shown, preview?.launchable ?? []));

  // Consent whose finding has gone has no box on the page, so it stays out of the arguments.
  const needed = allowed.filter((code) => findings.some((it) => it.code === code));
  const errors = notes.filter((it) => it.severity === "error");
  return {
    shown,
    toolArguments: { ...call, ...consentArguments(needed) },
    preview,
    rows: offer.sizes,
    selected,
    best,
    // A field's space may show only its first note.
    notes: [...errors, ...notes.filter((it) => !errors.includes(it))],
    faultyFields: FIELD_NAMES.filter((field) => errors.some((it) => it.field === field)),
  };
}

/** To the tool an empty list means the default sizes, which nobody who unticks them all expects. */
const NO_SIZE: Note = {
  field: "sizes",
  severity: "error",
  message: "no size is selected",
  help: "select at least one",
};

/** The tool finds the image itself, but here there is no pair to review without one. */
function requiringImage(note: Note): Note {
  const isMissing = note.field === "machineImage" && note.code === "not-seen";
  return isMissing ? { ...note, severity: "error" } : note;
}

function completedFacts({ facts, region, machineImage }: Shown): ClusterFacts | undefined {
  if (!facts) return undefined;
  const cluster = { ...facts.cluster, region: region.trim() || undefined };
  return { ...facts, cluster, machineImage: machineImage.trim() || facts.machineImage };
}

/** Where neither the facts nor the user name the region, the zones may tell it. */
function regionOf(composer: Composer, shown: Shown, facts: ClusterFacts): string | undefined {
  const ofZones = () => composer.previewNodePool(argumentsOf(shown, []), facts).region;
  return facts.cluster.region ?? ofZones() ?? undefined;
}

function argumentsOf(shown: Shown, sizes: Size[]): Unchecked<CreateArguments> {
  const zones = shown.zones.split(/[\s,]+/).filter(Boolean);
  return {
    cluster: shown.facts?.cluster.name,
    namespace: shown.facts?.cluster.namespace,
    name: shown.name.trim() || undefined,
    accelerator: shown.accelerator,
    sizes,
    maxGpus: wholeNumber(shown.maxGpus),
    zones: zones.length > 0 ? zones : undefined,
  };
}

function withoutCluster(composer: Composer, call: Unchecked<CreateArguments>): Findings {
  return composer.checkArguments(call).filter((it) => it.path !== "cluster");
}
