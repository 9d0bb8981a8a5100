import type { Accelerator, Code, Finding, Size } from "gpu-pool-composer";

/** What belongs to one pool. A pool that exists has its own. */
export interface PoolValues {
  accelerator: Accelerator;
  zones: string;
  maxGpus: string;
  /** A preset's name, `OWN_MODEL`, or empty for none. */
  preset: string;
  /** Those picked by hand, even where the accelerator lacks them or a preset picks another. */
  sizes: readonly Size[];
  /** What was ticked or unticked since the preset was chosen. */
  sizesSincePreset: Partial<Record<Size, boolean>>;
  /** The findings that the user has allowed. */
  allowed: readonly Code[];
}

/** What the user has entered. */
export interface Values extends PoolValues {
  /** The choice under "Fill from". */
  source: string;
  region: string;
  machineImage: string;
  name: string;
  config: string;
  weights: string;
  context: string;
}

/** The preset that stands for the user's own model. */
export const OWN_MODEL = "config.json";

/** In the order of the page. */
export const LABELS = {
  request: "Request",
  region: "Region",
  machineImage: "Machine image",
  name: "Name",
  accelerator: "Accelerator",
  zones: "Zones",
  maxGpus: "Maximum GPUs",
  preset: "Preset to serve",
  config: "Model's config.json",
  weights: "Weights in GiB",
  context: "Context in tokens",
  sizes: "Sizes",
} as const;

export type FieldName = keyof typeof LABELS;

export const FIELD_NAMES = Object.keys(LABELS) as FieldName[];

/** What stands beside a field: a finding, or the page's own words. */
export interface Note extends Pick<Finding, "message" | "help"> {
  field: FieldName;
  severity: Finding["severity"] | "good";
  code?: Code;
}

const FIELD_OF_PATH = new Map<string, FieldName>([
  ["facts.cluster.region", "region"],
  ["facts.machineImage", "machineImage"],
  ["name", "name"],
  ["accelerator", "accelerator"],
  ["zones", "zones"],
  ["maxGpus", "maxGpus"],
  ["sizes", "sizes"],
  ["model.weightsGiB", "weights"],
  ["model.context", "context"],
]);

/** Puts a finding at its field. One that has none is about the text in a `box`. */
export function noteOf(finding: Finding, box: FieldName): Note {
  const field = FIELD_OF_PATH.get(finding.path.replace(/\[\d+\]$/, ""));
  return field && !finding.file ? { ...finding, field } : noteInBox(finding, box);
}

/** A whole file is one field, so its findings say where in it they stand. */
function noteInBox(finding: Finding, field: FieldName): Note {
  const line = finding.line ? `line ${String(finding.line)}` : "";
  const place = [line, finding.path.replace(/^facts\./, "")].filter(Boolean).join(", ");
  return { ...finding, field, message: place ? `${place}: ${finding.message}` : finding.message };
}

/** Anything but digits stays text, so that the library says what is wrong with it. */
export function wholeNumber(typed: string): number | string | undefined {
  const text = typed.trim();
  return /^[-+]?\d+$/.test(text) ? Number(text) : text || undefined;
}
