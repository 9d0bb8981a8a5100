import type { ClusterFacts } from "gpu-pool-composer";
import type { ReactElement } from "react";
import { CLUSTERS } from "../samples";
import { Field, TextField, VERBATIM, type FormProps } from "./Field";

interface ClusterSectionProps {
  form: FormProps;
  facts: ClusterFacts | undefined;
}

export function ClusterSection({ form, facts }: ClusterSectionProps): ReactElement {
  const sample = CLUSTERS.find((it) => it.request === form.values.request);
  const summary = {
    Cluster: facts?.cluster.name,
    Organization: facts?.cluster.organization,
    "Control plane": facts?.cluster.controlPlaneVersion,
    "GPU pools": facts && (facts.pools?.map((it) => it.name).join(", ") || "none"),
  };
  return (
    <section aria-labelledby="cluster-heading">
      <h2 id="cluster-heading">Cluster</h2>
      <div className="field field-sample">
        <div>
          <label htmlFor="sample">Fill from</label>
          <select
            id="sample"
            value={sample?.label ?? ""}
            onChange={({ target }) => {
              const request = CLUSTERS.find((it) => it.label === target.value)?.request;
              form.onEdit({ request: request ?? "" });
            }}
          >
            {CLUSTERS.map(({ label }) => (
              <option key={label}>{label}</option>
            ))}
            <option value="">A pasted request</option>
          </select>
        </div>
        <dl className="facts">
          {Object.entries(summary).map(([term, value]) => (
            <div key={term}>
              <dt>{term}</dt>
              <dd>{value ?? "not known"}</dd>
            </div>
          ))}
        </dl>
      </div>
      <Field
        form={form}
        name="request"
        hint="The cluster's facts, as gpu-pool snapshot prints them. Paste your own over it. Logins in it stay out of the review."
      >
        {(control) => <textarea rows={5} wrap="off" {...VERBATIM} {...control} />}
      </Field>
      <TextField
        form={form}
        name="machineImage"
        hint="Filled from the cluster's pools. The server takes the cluster's current image."
      />
    </section>
  );
}
