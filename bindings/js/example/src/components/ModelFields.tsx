import { MOST_FILE_BYTES } from "gpu-pool-composer";
import { useState, type DragEvent, type ReactElement } from "react";
import type { Placement } from "../form/fit";
import { Field, TextField, VERBATIM, type FormProps } from "./Field";
import { ModelSum } from "./ModelSum";

interface ModelFieldsProps {
  form: FormProps;
  best: Placement | undefined;
}

/** The user's own model: its config, its weights and a context. */
export function ModelFields({ form, best }: ModelFieldsProps): ReactElement {
  const [status, setStatus] = useState("");

  function take(files: FileList | null): void {
    const all = [...(files ?? [])];
    const file = all.find((it) => it.name === "config.json") ?? all[0];
    if (!file) return;
    if (file.size === 0 || file.size > MOST_FILE_BYTES) {
      setStatus(`Not taken: ${file.name} is ${file.size === 0 ? "empty" : "over 16 MiB"}.`);
      return;
    }
    // Unlike `file.text()`, it knows the byte order marks of UTF-16.
    const reader = new FileReader();
    reader.onload = () => {
      form.onEdit({ config: reader.result as string });
      setStatus(`Taken from ${file.name}.`);
    };
    reader.onerror = () => {
      setStatus(`Not taken: ${file.name} cannot be read.`);
    };
    reader.readAsText(file);
  }

  /** The browser would leave the form to open the file. Dragged text is left to it. */
  function claimFiles(event: DragEvent): void {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  }

  return (
    <div
      onDragOver={claimFiles}
      onDrop={(event) => {
        claimFiles(event);
        take(event.dataTransfer.files);
      }}
    >
      <Field
        form={form}
        name="config"
        hint="Drop the file here, or paste its text. It tells how much cache a token takes. Without it, the cache is an allowance."
      >
        {(control) => <textarea rows={5} wrap="off" {...VERBATIM} {...control} />}
      </Field>
      <div className="actions file">
        <label>
          Choose a file
          <input
            type="file"
            accept=".json"
            onChange={({ target }) => {
              take(target.files);
              // The same file can then be chosen again.
              target.value = "";
            }}
          />
        </label>
        <span role="status">{status}</span>
      </div>
      <TextField
        form={form}
        name="weights"
        required
        inputMode="decimal"
        hint="The size of the model's safetensors files together, such as 15 for an 8B model in bfloat16."
      />
      <TextField
        form={form}
        name="context"
        inputMode="numeric"
        hint="The longest sequence that you will serve. If it is empty, it is the model's own."
      />
      <ModelSum best={best} />
    </div>
  );
}
