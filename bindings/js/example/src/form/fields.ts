import type { Accelerator, Finding, Size } from "gpu-pool-composer";

/** What the user has entered. */
export interface Values {
  request: string;
  machineImage: string;
  name: string;
  accelerator: Accelerator;
  region: string;
  zones: string;
  maxGpus: string;
  /** A preset's name, or empty for none. */
  preset: string;
  sizes: readonly Size[];
}

export type FieldName = keyof Values;

/** In the order of the page. */
export const LABELS: Record<FieldName, string> = {
  request: "Request",
  machineImage: "Machine image",
  name: "Name",
  accelerator: "Accelerator",
  region: "Region",
  zones: "Zones",
  maxGpus: "Maximum GPUs",
  preset: "Preset to serve",
  sizes: "Sizes",
};

export const FIELD_NAMES = Object.keys(LABELS) as FieldName[];

/** What stands beside a field: a finding, or the page's own words on a preset. */
export interface Note extends Pick<Finding, "message" | "help"> {
  severity: Finding["severity"] | "good";
}

/** The field that a finding is about. All else about the cluster comes from the request. */
export function fieldOf({ path }: Finding): FieldName {
  if (path === "facts.cluster.region") return "region";
  if (path === "facts.machineImage") return "machineImage";
  const argument = path.split("[")[0];
  return FIELD_NAMES.find((name) => name === argument) ?? "request";
}
