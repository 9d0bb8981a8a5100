// The whole check of the form, which runs after each edit.
import type {
  ClusterFacts,
  Composer,
  CreateArguments,
  Finding,
  Findings,
  Preview,
  Sizes,
  Unchecked,
} from "gpu-pool-composer";
import { PRESETS } from "../samples";
import { FIELD_NAMES, fieldOf, type FieldName, type Note, type Values } from "./fields";
import { offerFor } from "./offer";
import { presetNote } from "./presetNote";
import type { FormState } from "./state";

export interface FormCheck {
  toolArguments: Unchecked<CreateArguments>;
  /** There is none while the request cannot be read. */
  preview: Preview | undefined;
  /** Every size of the accelerator. */
  offer: Sizes;
  notes: Record<FieldName, Note[]>;
  /** The fields that keep the pool from its review. */
  faultyFields: FieldName[];
}

export function checkForm(composer: Composer, { values, facts }: FormState): FormCheck {
  const known = facts.ok ? withEdits(facts.result, values) : undefined;
  const toolArguments = argumentsOf(values, known);
  const presets = PRESETS.filter((it) => it.name === values.preset);
  const preview = known && composer.previewNodePool(toolArguments, known, presets);
  const region = values.region.trim() || (preview?.region ?? "");
  const { offer, aboutRegion } = offerFor(composer, values.accelerator, region);

  const notes = noNotes();
  for (const finding of preview?.findings ?? withoutCluster(composer, toolArguments)) {
    const field = fieldOf(finding);
    notes[field].push(field === "request" ? withPlace(finding) : finding);
  }
  if (!facts.ok) notes.request = facts.findings.map(withPlace);
  if (notes.region.length === 0) notes.region = aboutRegion;
  const aboutPreset = presetNote(composer, values, offer, preview);
  if (aboutPreset) notes.preset = [aboutPreset];

  const hasError = (field: FieldName) => notes[field].some((it) => it.severity === "error");
  const faultyFields = FIELD_NAMES.filter(hasError);
  // A missing image is no fault of the arguments, but without it there is no pair to review.
  if (faultyFields.length === 0 && !preview?.pool) faultyFields.push("machineImage");
  return { toolArguments, preview, offer, notes, faultyFields };
}

function withEdits(facts: ClusterFacts, values: Values): ClusterFacts {
  const cluster = { ...facts.cluster, region: values.region.trim() || undefined };
  return { ...facts, cluster, machineImage: values.machineImage.trim() || undefined };
}

function argumentsOf(values: Values, facts: ClusterFacts | undefined): Unchecked<CreateArguments> {
  const zones = values.zones.split(/[\s,]+/).filter(Boolean);
  const maxGpus = values.maxGpus.trim();
  return {
    cluster: facts?.cluster.name,
    namespace: facts?.cluster.namespace,
    name: values.name.trim() || undefined,
    accelerator: values.accelerator,
    sizes: values.sizes,
    // Anything but digits stays text, so that the library says what is wrong with it.
    maxGpus: /^-?\d+$/.test(maxGpus) ? Number(maxGpus) : maxGpus || undefined,
    zones: zones.length > 0 ? zones : undefined,
  };
}

function withoutCluster(composer: Composer, toolArguments: Unchecked<CreateArguments>): Findings {
  return composer.checkArguments(toolArguments).filter((it) => it.path !== "cluster");
}

/** The request is one field, so its findings say where in it they stand. */
function withPlace(finding: Finding): Note {
  const line = finding.line ? `line ${String(finding.line)}` : "";
  const place = [line, finding.path.replace(/^facts\./, "")].filter(Boolean).join(", ");
  return { ...finding, message: place ? `${place}: ${finding.message}` : finding.message };
}

function noNotes(): Record<FieldName, Note[]> {
  const entries = FIELD_NAMES.map((field): [FieldName, Note[]] => [field, []]);
  return Object.fromEntries(entries) as Record<FieldName, Note[]>;
}
