import type { ReactElement } from "react";
import type { Placement } from "../form/fit";
import { Details } from "./Details";

/** The cheapest size for the user's own model, and the sum behind it. */
export function ModelSum({ best }: { best: Placement | undefined }): ReactElement {
  const { fit, host } = best ?? {};
  if (!fit?.estimate) {
    return <p className="sum hint">The cheapest size and the sum behind it will stand here.</p>;
  }
  const { accelerator, weightsGiB, cacheGiB, reserveGiB, availableGiB, context } = fit.estimate;
  const gib = (amount: number) => `${amount.toFixed(2)} GiB`;
  const details = {
    Weights: gib(weightsGiB),
    Cache: `${gib(cacheGiB)}, ${context ? `for ${String(context)} tokens` : "an allowance"}`,
    Reserve: `${gib(reserveGiB)}, for vLLM itself`,
    Needed: gib(weightsGiB + cacheGiB + reserveGiB),
    Available: gib(availableGiB),
  };
  const gpus = fit.gpus === 1 ? "one GPU" : `each of ${String(fit.gpus)} GPUs`;
  return (
    <div className="sum" role="group" aria-label="The sum behind the size">
      <p>
        <strong>
          Cheapest {accelerator} size: {host?.instanceType ?? "none"}.
        </strong>{" "}
        On {gpus}:
      </p>
      <Details className="details" details={details} />
      <p className="hint">An estimate of the least with which the model starts.</p>
    </div>
  );
}
