import type { SizeRow } from "gpu-pool-composer";
import type { CSSProperties, ReactElement } from "react";
import { LABELS } from "../form/fields";
import { hourly } from "../money";
import type { FormProps } from "./Field";
import { Notes } from "./Notes";

interface SizeTableProps {
  form: FormProps;
  rows: readonly SizeRow[];
  /** The table keeps room for the largest family. */
  mostRows: number;
}

export function SizeTable({ form, rows, mostRows }: SizeTableProps): ReactElement {
  const selected = form.values.sizes;
  const notes = form.notesOf("sizes");
  const toggle = (toggled: SizeRow, isOn: boolean) => {
    const kept = rows.filter((row) => (row === toggled ? isOn : selected.includes(row.size)));
    form.onEdit({ sizes: kept.map((row) => row.size) });
  };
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
                  <label>
                    <input
                      type="checkbox"
                      id={index === 0 ? "sizes" : undefined}
                      checked={selected.includes(row.size)}
                      aria-describedby={`price-${row.size}`}
                      onChange={({ target }) => {
                        toggle(row, target.checked);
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
      <Notes id="sizes-notes" hint="Karpenter picks among the selected sizes." notes={notes} />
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
