import type { Composer } from "gpu-pool-composer";
import { useEffect, useMemo, useState, type FormEvent, type ReactElement } from "react";
import { flushSync } from "react-dom";
import { checkForm, type FormCheck } from "../form/check";
import { LABELS, type FieldName, type Note } from "../form/fields";
import { edited, type Shown } from "../form/state";
import { restoredState, store } from "../form/storage";
import { ClusterSection } from "./ClusterSection";
import type { FormProps } from "./Field";
import { PoolSection } from "./PoolSection";
import { ceilingOf, Review } from "./Review";

/** The review has an entry of its own in the browser's history, so that Back leads to the form. */
const REVIEW = "review";

/** The form's two steps: the pool, and its review. */
export function PoolForm({ composer }: { composer: Composer }): ReactElement {
  const [state, setState] = useState(() => restoredState(composer));
  const [wantsReview, setWantsReview] = useState(history.state === REVIEW);
  /** The fields that have kept the user from the review. */
  const [demanded, setDemanded] = useState<readonly FieldName[]>([]);
  const check = useMemo(() => checkForm(composer, state), [composer, state]);

  useEffect(() => {
    store(composer, state);
  }, [composer, state]);

  useEffect(() => {
    const follow = () => {
      const isReview = history.state === REVIEW;
      thenFocus(isReview ? "review-heading" : "review", () => {
        setWantsReview(isReview);
      });
    };
    addEventListener("popstate", follow);
    return () => {
      removeEventListener("popstate", follow);
    };
  }, []);

  function submit(event: FormEvent): void {
    event.preventDefault();
    const [faulty] = check.faultyFields;
    if (!faulty && history.state !== REVIEW) history.pushState(REVIEW, "");
    thenFocus(faulty ?? "review-heading", () => {
      setDemanded(check.faultyFields);
      setWantsReview(!faulty);
    });
  }

  const { shown, notes, preview, faultyFields } = check;
  if (wantsReview && faultyFields.length === 0 && preview?.pool) {
    return <Review check={check} preview={preview} pool={preview.pool} />;
  }
  const isShown = (note: Note) => demanded.includes(note.field) || !asksToFill(note, shown);
  const form: FormProps = {
    values: shown,
    notesOf: (field) => notes.filter((it) => it.field === field && isShown(it)),
    onEdit: (edit) => {
      setState((current) => edited(composer, current, edit));
      // Otherwise the edit that mends the last error could open the review by itself.
      setWantsReview(false);
    },
  };
  return (
    <form noValidate onSubmit={submit}>
      <ClusterSection form={form} sources={Object.keys(state.requests)} rows={check.rows} />
      <PoolSection form={form} composer={composer} check={check} />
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

/** Whether it only says that an empty field is required. No other note is ever held back. */
function asksToFill({ field, code }: Note, shown: Shown): boolean {
  const value = shown[field];
  const isEmpty = typeof value === "string" && !value.trim();
  return isEmpty && (code === "missing-key" || code === "empty-input");
}

function progressOf({ faultyFields, preview, notes }: FormCheck): string {
  if (faultyFields.length > 0 || !preview?.pool) {
    return `Still to settle: ${faultyFields.map((field) => LABELS[field]).join(", ")}.`;
  }
  const hasWarnings = notes.some((it) => it.severity === "warning");
  return `${ceilingOf(preview.pool)}.${hasWarnings ? " The review has warnings." : ""}`;
}

/** Renders a change first, so that a screen reader finds the element as it then is. */
function thenFocus(id: string, change: () => void): void {
  flushSync(change);
  document.getElementById(id)?.focus();
}
