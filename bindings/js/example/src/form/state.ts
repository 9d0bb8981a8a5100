// The form's state is only what the user has entered. All else is derived from it, so that no edit
// has to overwrite another field.
import type { ClusterFacts, Composer, Findings, Outcome, Pool } from "gpu-pool-composer";
import { CLUSTERS } from "../samples";
import type { PoolValues, Values } from "./fields";

export interface ClusterRequest {
  /** It is empty after a reload, which keeps at most the facts. */
  text: string;
  facts: Outcome<ClusterFacts>;
}

export interface FormState {
  values: Values;
  /** The samples and what was pasted, by their choice under "Fill from". */
  requests: Record<string, ClusterRequest>;
  /** The edits to pools that exist, which leave those for a new pool as they are. */
  changes: Record<string, Partial<PoolValues>>;
}

/** What the fields show, and the facts behind them. */
export interface Shown extends Values {
  request: string;
  /** There are none while the request cannot be read. */
  facts: ClusterFacts | undefined;
  requestFaults: Findings;
  /** The cluster's pool of this name, which the call would change. */
  existing: Pool | undefined;
}

export type Edit = Partial<Values> | { request: string };

/** The choice under "Fill from" for the request that was pasted last. */
export const PASTED = "";

/** As in the chart. */
const DEFAULTS = {
  accelerator: "nvidia-l4",
  sizes: ["xlarge", "2xlarge", "4xlarge"],
  maxGpus: 4,
} as const;

export function initialState(composer: Composer): FormState {
  const requests: FormState["requests"] = {};
  for (const { label, request } of CLUSTERS) requests[label] = readRequest(composer, request);
  requests[PASTED] = readRequest(composer, "");
  const texts = { region: "", machineImage: "", name: "", config: "", weights: "", context: "" };
  const values = { ...texts, ...valuesOfPool(undefined), source: CLUSTERS[0].label };
  return { values, requests, changes: {} };
}

export function readRequest(composer: Composer, text: string): ClusterRequest {
  return { text, facts: composer.readFacts({ name: "request", content: text }) };
}

export function isSample(source: string): boolean {
  return CLUSTERS.some((it) => it.label === source);
}

/** The values that a pool has, or else that a new one gets. */
export function valuesOfPool(pool: Pool | undefined): PoolValues {
  const { accelerator, sizes, maxGpus, zones = [] } = { ...DEFAULTS, ...pool };
  const texts = { maxGpus: String(maxGpus), zones: zones.join(", "), preset: "" };
  return { accelerator, sizes, ...texts, sizesSincePreset: {}, allowed: [] };
}

export function shownOf({ values, requests, changes }: FormState): Shown {
  const request = requests[values.source];
  if (!request) throw new Error(`there is no request "${values.source}"`);
  const facts = request.facts.ok ? request.facts.result : undefined;
  const existing = facts?.pools?.find((pool) => pool.name === values.name.trim());
  return {
    ...values,
    ...(facts && existing && { ...valuesOfPool(existing), ...changes[keyOf(facts, existing)] }),
    region: facts?.cluster.region ?? values.region,
    machineImage: existing?.machineImage ?? values.machineImage,
    request: request.text,
    facts,
    requestFaults: request.facts.ok ? [] : request.facts.findings,
    existing,
  };
}

export function edited(composer: Composer, state: FormState, edit: Edit): FormState {
  if ("request" in edit) return withRequest(state, readRequest(composer, edit.request));
  if ("preset" in edit) edit = { ...edit, sizesSincePreset: {} };
  const { facts, existing } = shownOf(state);
  if (facts && existing && Object.keys(edit).every((field) => field in valuesOfPool(existing))) {
    const key = keyOf(facts, existing);
    return { ...state, changes: { ...state.changes, [key]: { ...state.changes[key], ...edit } } };
  }
  return { ...state, values: { ...state.values, ...edit } };
}

/** An edited sample becomes the pasted request. One that was pasted before gets a choice of its own. */
function withRequest(state: FormState, request: ClusterRequest): FormState {
  const requests = { ...state.requests };
  let { source } = state.values;
  if (isSample(source)) {
    const earlier = requests[PASTED];
    const number = Object.keys(requests).length - CLUSTERS.length;
    if (earlier?.text || earlier?.facts.ok)
      requests[`Pasted earlier (${String(number)})`] = earlier;
    source = PASTED;
  }
  requests[source] = request;
  return { ...state, values: { ...state.values, source }, requests };
}

/** Consent to replace one pool's nodes must not pass to its namesake in another cluster. */
function keyOf({ cluster }: ClusterFacts, pool: Pool): string {
  const { managementCluster, organization, namespace, name } = cluster;
  return [managementCluster, organization, namespace, name, pool.name].join("/");
}
