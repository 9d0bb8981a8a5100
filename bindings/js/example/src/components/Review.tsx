import type { PoolPreview, Preview } from "gpu-pool-composer";
import type { ReactElement } from "react";
import type { FormCheck } from "../form/check";
import { monthly } from "../money";
import { Details } from "./Details";
import { NoteText } from "./Notes";
import { Snippet } from "./Snippet";

interface ReviewProps {
  check: FormCheck;
  preview: Preview;
  pool: PoolPreview;
}

export function ceilingOf({ summary }: PoolPreview): string {
  const ceiling = summary.cost.ceilingPerMonthUSD;
  if (typeof ceiling !== "number") return "No monthly ceiling is known";
  return `At most ${monthly(ceiling)} a month`;
}

export function Review({ check, preview, pool }: ReviewProps): ReactElement {
  const { name, accelerator, instances, maxGpus, maxNodes, cost } = pool.summary;
  const details = {
    Instances: `${instances.map((it) => it.instanceType).join(", ")} (${accelerator})`,
    Region: preview.region,
    Zones: pool.zones.join(", ") || "the model cache's, or else all of the cluster's",
    "Most GPUs": maxGpus,
    "Most nodes": maxNodes,
    Chart: [pool.chartVersion, pool.chartDigest].filter(Boolean).join(" @ "),
    "Machine image": pool.machineImage,
  };
  return (
    <section aria-labelledby="review-heading">
      <h2 id="review-heading" tabIndex={-1}>
        Review {check.shown.existing && "the change of "}
        {name}
      </h2>
      <p className="ceiling">{ceilingOf(pool)}</p>
      <p className="hint">
        Note: {cost.note}. {cost.sources.map((source) => `${source}.`).join(" ")}
      </p>
      <div className="review-notes">
        {check.notes.map((note, index) => (
          <NoteText key={index} note={note} />
        ))}
      </div>
      <Details className="details" details={details} />
      <p className="limits">
        <strong>Not checked on the live cluster:</strong> {preview.note}.
      </p>
      <Snippet
        title="Arguments of create_node_pool"
        fileName={`${name}-arguments.json`}
        text={`${JSON.stringify(check.toolArguments, null, 2)}\n`}
      />
      <Snippet title="Pinned pair" fileName={`${name}.yaml`} text={pool.yaml} />
      <div className="actions">
        <button
          type="button"
          onClick={() => {
            history.back();
          }}
        >
          Back
        </button>
      </div>
    </section>
  );
}
