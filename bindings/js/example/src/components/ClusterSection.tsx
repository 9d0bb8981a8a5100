import type { SizeRow } from "gpu-pool-composer";
import type { ReactElement } from "react";
import { Details } from "./Details";
import { Field, TextField, VERBATIM, type FormProps } from "./Field";

interface ClusterSectionProps {
  form: FormProps;
  /** The choices under "Fill from". */
  sources: readonly string[];
  /** The accelerator's sizes, whose regions are suggested. */
  rows: readonly SizeRow[];
}

export function ClusterSection({ form, sources, rows }: ClusterSectionProps): ReactElement {
  const { source, facts, existing } = form.values;
  const summary = {
    Cluster: facts?.cluster.name,
    Organization: facts?.cluster.organization,
    "Control plane": facts?.cluster.controlPlaneVersion,
    "GPU pools": facts && (facts.pools?.map((it) => it.name).join(", ") || "none"),
  };
  const whyEmpty = facts
    ? "The facts below were kept. The text was not, since it may hold a login."
    : "Paste a request. It may hold a login, so its text does not outlast a reload.";
  const isRegionTold = Boolean(facts?.cluster.region);
  const regions = new Set(rows.flatMap((row) => row.offeredIn));
  return (
    <section aria-labelledby="cluster-heading">
      <h2 id="cluster-heading">Cluster</h2>
      <div className="field field-source">
        <div>
          <label htmlFor="source">Fill from</label>
          <select
            id="source"
            value={source}
            onChange={({ target }) => {
              form.onEdit({ source: target.value });
            }}
          >
            {sources.map((it) => (
              <option key={it} value={it}>
                {it || "A pasted request"}
              </option>
            ))}
          </select>
        </div>
      </div>
      <Field
        form={form}
        name="request"
        hint="The cluster's facts, as gpu-pool snapshot prints them. Paste your own over it. Logins in it stay out of the review."
      >
        {(control) => (
          <textarea rows={5} wrap="off" placeholder={whyEmpty} {...VERBATIM} {...control} />
        )}
      </Field>
      <Details className="facts" details={summary} />
      <TextField
        form={form}
        name="region"
        readOnly={isRegionTold}
        list={isRegionTold ? undefined : "regions"}
        hint={
          isRegionTold
            ? "From the cluster's facts."
            : "For prices and offerings. The server goes by the region that the cluster is in."
        }
      />
      <datalist id="regions">
        {[...regions].sort().map((region) => (
          <option key={region} value={region} />
        ))}
      </datalist>
      <TextField
        form={form}
        name="machineImage"
        readOnly={Boolean(existing)}
        placeholder={facts?.machineImage}
        hint={
          existing
            ? "A pool that exists keeps its image."
            : "For the pair in the review; by default the newest among the pools. The server takes the cluster's current image."
        }
      />
    </section>
  );
}
