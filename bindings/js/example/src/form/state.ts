// The form's state, and what an edit does to it.
import type { ClusterFacts, Composer, Outcome } from "gpu-pool-composer";
import { CLUSTERS } from "../samples";
import type { FieldName, Values } from "./fields";
import { cheapestHost, offerFor } from "./offer";

export interface FormState {
  values: Values;
  /** What the request says of the cluster. */
  facts: Outcome<ClusterFacts>;
  /** The fields whose findings are shown. */
  touched: ReadonlySet<FieldName>;
}

export function initialState(composer: Composer): FormState {
  const values: Values = {
    request: CLUSTERS[0].request,
    machineImage: "",
    name: "",
    accelerator: "nvidia-l4",
    region: "",
    zones: "",
    maxGpus: "4",
    preset: "",
    sizes: ["xlarge", "2xlarge", "4xlarge"],
  };
  return { ...filledFromRequest(composer, values), touched: new Set() };
}

export function edited(composer: Composer, state: FormState, edit: Partial<Values>): FormState {
  const values = { ...state.values, ...edit };
  const touched = new Set([...state.touched, ...(Object.keys(edit) as FieldName[])]);
  if ("request" in edit) return { ...filledFromRequest(composer, values), touched };
  if ("preset" in edit || "accelerator" in edit) values.sizes = sizesToSelect(composer, values);
  return { ...state, values, touched };
}

function filledFromRequest(composer: Composer, values: Values): Omit<FormState, "touched"> {
  const facts = composer.readFacts({ name: "request", content: values.request });
  if (!facts.ok) return { values, facts };
  const { cluster, machineImage = "" } = facts.result;
  return { values: { ...values, machineImage, region: cluster.region ?? "" }, facts };
}

function sizesToSelect(composer: Composer, values: Values): Values["sizes"] {
  const { offer } = offerFor(composer, values.accelerator, values.region.trim());
  const host = cheapestHost(offer, values.preset);
  if (host) return [host.size];
  // A size that the family lacks would have no row in which to take it out.
  return values.sizes.filter((size) => offer.sizes.some((row) => row.size === size));
}
