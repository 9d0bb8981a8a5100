import type { ChangeEvent, InputHTMLAttributes, ReactElement } from "react";
import { LABELS, type FieldName, type Note } from "../form/fields";
import type { Edit, Shown } from "../form/state";
import { Notes } from "./Notes";

/** What every part of the form gets. */
export interface FormProps {
  values: Shown;
  notesOf: (field: FieldName) => readonly Note[];
  onEdit: (edit: Edit) => void;
}

type TextFieldName = Exclude<FieldName, "sizes">;

/** The attributes that tie a control to its value and its notes. */
interface Control {
  id: string;
  value: string;
  onChange: (event: ChangeEvent<{ value: string }>) => void;
  "aria-describedby": string;
  "aria-invalid": boolean;
}

interface FieldProps {
  form: FormProps;
  name: TextFieldName;
  hint: string;
}

export function Field({
  form,
  name,
  hint,
  children,
}: FieldProps & { children: (control: Control) => ReactElement }): ReactElement {
  const control: Control = {
    id: name,
    value: form.values[name],
    onChange: ({ target }) => {
      form.onEdit({ [name]: target.value.toWellFormed() });
    },
    "aria-describedby": `${name}-notes`,
    "aria-invalid": form.notesOf(name).some((it) => it.severity === "error"),
  };
  return (
    <div className={`field field-${name}`}>
      <div>
        <label htmlFor={name}>{LABELS[name]}</label>
        {children(control)}
      </div>
      <Notes form={form} field={name} hint={hint} />
    </div>
  );
}

/** A phone must not capitalize or correct a name. */
export const VERBATIM = {
  autoComplete: "off",
  autoCapitalize: "none",
  autoCorrect: "off",
  spellCheck: false,
} as const;

export function TextField({
  form,
  name,
  hint,
  ...attributes
}: FieldProps & Omit<InputHTMLAttributes<HTMLInputElement>, "form">): ReactElement {
  return (
    <Field form={form} name={name} hint={hint}>
      {(control) => <input type="text" {...VERBATIM} {...attributes} {...control} />}
    </Field>
  );
}
