import type { Composer } from "gpu-pool-composer";
import { useMemo, type ReactElement } from "react";
import type { FormCheck } from "../form/check";
import { OWN_MODEL } from "../form/fields";
import { valuesOfPool } from "../form/state";
import { PRESETS } from "../samples";
import { Field, TextField, type FormProps } from "./Field";
import { ModelFields } from "./ModelFields";
import { SizeTable } from "./SizeTable";

interface PoolSectionProps {
  form: FormProps;
  composer: Composer;
  check: FormCheck;
}

export function PoolSection({ form, composer, check }: PoolSectionProps): ReactElement {
  const accelerators = useMemo(() => composer.accelerators(), [composer]);
  const presets = useMemo(() => composer.sizes({}, PRESETS), [composer]);
  const mostRows = Math.max(...accelerators.map((it) => it.instances.length));
  const { existing, preset } = form.values;
  // What an empty field stands for.
  const { accelerator, zones, maxGpus } = valuesOfPool(existing);
  return (
    <section aria-labelledby="pool-heading">
      <h2 id="pool-heading">{existing ? "Change this pool" : "New pool"}</h2>
      <TextField
        form={form}
        name="name"
        required
        hint="Within the cluster, such as gpu-chat. The name of one of its pools changes that pool."
      />
      <Field
        form={form}
        name="accelerator"
        hint={`The GPU model of every node.${existing ? ` The pool now has ${accelerator}.` : ""}`}
      >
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
        name="zones"
        placeholder={zones}
        hint={`Separated by commas. ${
          zones
            ? `If it is empty, the pool keeps its own: ${zones}.`
            : "Leave it empty for the model cache's zone, or else all of the cluster's."
        }`}
      />
      <TextField
        form={form}
        name="maxGpus"
        inputMode="numeric"
        placeholder={maxGpus}
        hint={`Across all nodes. An idle pool has no node, and costs nothing. If it is empty, ${
          existing ? "the pool keeps its" : "it is"
        } ${maxGpus}.`}
      />
      <Field
        form={form}
        name="preset"
        hint="Selects the cheapest size that hosts a preset, or a model of your own."
      >
        {(control) => (
          <select {...control}>
            <option value="">None</option>
            {(presets.ok ? presets.result.presetFit.presets : []).map((it) => (
              <option key={it.preset} value={it.preset}>
                {it.displayName ?? it.preset}
              </option>
            ))}
            <option value={OWN_MODEL}>A model of your own</option>
          </select>
        )}
      </Field>
      {preset === OWN_MODEL && <ModelFields form={form} best={check.best} />}
      <SizeTable form={form} rows={check.rows} selected={check.selected} mostRows={mostRows} />
    </section>
  );
}
