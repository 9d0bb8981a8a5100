import type { AcceleratorOffer, Sizes } from "gpu-pool-composer";
import type { ReactElement } from "react";
import { Field, TextField, type FormProps } from "./Field";
import { SizeTable } from "./SizeTable";

interface PoolSectionProps {
  form: FormProps;
  accelerators: readonly AcceleratorOffer[];
  offer: Sizes;
}

export function PoolSection({ form, accelerators, offer }: PoolSectionProps): ReactElement {
  const regions = new Set(offer.sizes.flatMap((row) => row.offeredIn));
  const mostRows = Math.max(...accelerators.map((it) => it.instances.length));
  return (
    <section aria-labelledby="pool-heading">
      <h2 id="pool-heading">Pool</h2>
      <TextField form={form} name="name" required hint="Within the cluster, such as gpu-chat." />
      <Field form={form} name="accelerator" hint="The GPU model of every node.">
        {(control) => (
          <select {...control}>
            {accelerators.map(({ name, family }) => (
              <option key={name} value={name}>
                {name} ({family})
              </option>
            ))}
          </select>
        )}
      </Field>
      <TextField
        form={form}
        name="region"
        list="regions"
        hint="For prices and offerings. The server goes by the region that the cluster is in."
      />
      <datalist id="regions">
        {[...regions].sort().map((region) => (
          <option key={region} value={region} />
        ))}
      </datalist>
      <TextField
        form={form}
        name="zones"
        hint="Separated by commas. Leave it empty for all of the cluster's zones."
      />
      <TextField
        form={form}
        name="maxGpus"
        inputMode="numeric"
        hint="Across all nodes. An idle pool has no node, and costs nothing."
      />
      <Field form={form} name="preset" hint="Selects the cheapest size that hosts the model.">
        {(control) => (
          <select {...control}>
            <option value="">None</option>
            {offer.presetFit.presets.map(({ preset, displayName }) => (
              <option key={preset} value={preset}>
                {displayName ?? preset}
              </option>
            ))}
          </select>
        )}
      </Field>
      <SizeTable form={form} rows={offer.sizes} mostRows={mostRows} />
    </section>
  );
}
