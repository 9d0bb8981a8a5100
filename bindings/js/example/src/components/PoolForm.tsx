import type { Composer } from "gpu-pool-composer";
import { useMemo, useState, type FormEvent, type ReactElement } from "react";
import { flushSync } from "react-dom";
import { checkForm, type FormCheck } from "../form/check";
import { FIELD_NAMES, LABELS } from "../form/fields";
import { edited, initialState } from "../form/state";
import { ClusterSection } from "./ClusterSection";
import type { FormProps } from "./Field";
import { PoolSection } from "./PoolSection";
import { ceilingOf, Review } from "./Review";

/** The form's two steps: the pool, and its review. */
export function PoolForm({ composer }: { composer: Composer }): ReactElement {
  const [state, setState] = useState(() => initialState(composer));
  const [isReviewing, setReviewing] = useState(false);
  const accelerators = useMemo(() => composer.accelerators(), [composer]);
  const check = useMemo(() => checkForm(composer, state), [composer, state]);

  function submit(event: FormEvent): void {
    event.preventDefault();
    const [faulty] = check.faultyFields;
    thenFocus(faulty ?? "review-heading", () => {
      // Whoever asks for the review has been through every field.
      setState({ ...state, touched: new Set(FIELD_NAMES) });
      setReviewing(!faulty);
    });
  }

  function goBack(): void {
    thenFocus("review", () => {
      setReviewing(false);
    });
  }

  if (isReviewing && check.preview?.pool) {
    const { preview } = check;
    return <Review check={check} preview={preview} pool={check.preview.pool} onBack={goBack} />;
  }
  const form: FormProps = {
    values: state.values,
    notesOf: (field) => (state.touched.has(field) ? check.notes[field] : []),
    onEdit: (edit) => {
      setState((current) => edited(composer, current, edit));
    },
  };
  return (
    <form noValidate onSubmit={submit}>
      <ClusterSection form={form} facts={state.facts.ok ? state.facts.result : undefined} />
      <PoolSection form={form} accelerators={accelerators} offer={check.offer} />
      <div className="actions submit">
        <button id="review" type="submit" className="primary" aria-describedby="progress">
          Review
        </button>
        <p id="progress" role="status">
          {progressOf(check)}
        </p>
      </div>
    </form>
  );
}

function progressOf({ faultyFields, preview }: FormCheck): string {
  if (faultyFields.length > 0 || !preview?.pool) {
    return `Still to settle: ${faultyFields.map((field) => LABELS[field]).join(", ")}.`;
  }
  const warnings = preview.findings.length > 0 ? " The review has warnings." : "";
  return `${ceilingOf(preview.pool)}.${warnings}`;
}

/** Renders a change first, so that a screen reader finds the element as it then is. */
function thenFocus(id: string, change: () => void): void {
  flushSync(change);
  document.getElementById(id)?.focus();
}
