import type { Size, SizeRow } from "gpu-pool-composer";
import type { CSSProperties, ReactElement } from "react";
import { LABELS } from "../form/fields";
import { tickSize } from "../form/offer";
import { hourly } from "../money";
import type { FormProps } from "./Field";
import { Notes } from "./Notes";

interface SizeTableProps {
  form: FormProps;
  rows: readonly SizeRow[];
  selected: readonly Size[];
  /** The table keeps room for the largest family. */
  mostRows: number;
}

export function SizeTable({ form, rows, selected, mostRows }: SizeTableProps): ReactElement {
  return (
    <fieldset className="sizes" aria-describedby="sizes-notes">
      <legend>{LABELS.sizes}</legend>
      <div className="table-room" style={{ "--rows": mostRows } as CSSProperties}>
        <table aria-describedby="price-source">
          <thead>
            <tr>
              <th scope="col">Instance type</th>
              <th scope="col">Usable vCPUs</th>
              <th scope="col">Usable RAM</th>
              <th scope="col">GPUs, VRAM</th>
              <th scope="col">Hourly price</th>
            </tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <tr key={row.size} className={row.offered === false ? "absent" : undefined}>
                <th scope="row">
                  <label className="tick">
                    <input
                      type="checkbox"
                      id={index === 0 ? "sizes" : undefined}
                      checked={selected.includes(row.size)}
                      aria-describedby={`price-${row.size}`}
                      onChange={({ target }) => {
                        form.onEdit(tickSize(form.values, rows, row.size, target.checked));
                      }}
                    />
                    {row.instanceType}
                  </label>
                </th>
                <td>{row.usableVcpu}</td>
                <td>
                  {row.usableMemoryGiB.toFixed(2)} <span className="unit">GiB</span>
                </td>
                <td>
                  {row.gpus}×{row.gpuMemoryGiB} <span className="unit">GiB</span>
                </td>
                <td id={`price-${row.size}`}>{priceOf(row)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p id="price-source" className="price-source">
        {priceSource(rows)}
      </p>
      <Notes form={form} field="sizes" hint="Karpenter picks among the selected sizes." />
    </fieldset>
  );
}

function priceOf({ offered, pricePerHourUSD }: SizeRow): string {
  if (offered === false) return "not offered";
  return typeof pricePerHourUSD === "number" ? hourly(pricePerHourUSD) : "not known";
}

function priceSource(rows: readonly SizeRow[]): string {
  const priced = rows.find((row) => row.priceSource);
  if (priced) return `${[priced.priceSource, priced.priceAsOf].filter(Boolean).join(", ")}.`;
  const isKnown = rows.some((row) => typeof row.offered === "boolean");
  if (isKnown) return "No prices are known for these sizes in this region.";
  return "Neither prices nor offerings are known without a region that the library lists.";
}
