import { useLayoutEffect, useRef, type ReactElement } from "react";
import { CHOICES, choicesFor } from "../form/consent";
import type { FieldName, Note } from "../form/fields";
import type { FormProps } from "./Field";

const WORDS: Record<Note["severity"], string> = {
  error: "Error",
  warning: "Warning",
  good: "Fits",
};

interface NotesProps {
  form: FormProps;
  field: FieldName;
  hint: string;
}

/**
 * A field's hint, or its findings with the choice to allow them. Its height is fixed, so that an
 * answer moves nothing.
 */
export function Notes({ form, field, hint }: NotesProps): ReactElement {
  const notes = form.notesOf(field);
  const { allowed } = form.values;
  const box = useRef<HTMLDivElement>(null);
  // A keyboard must be able to scroll what does not fit, but need not stop at what does.
  useLayoutEffect(() => {
    const element = box.current;
    if (!element) return;
    const update = () => {
      element.tabIndex = element.scrollHeight > element.clientHeight ? 0 : -1;
    };
    const observer = new ResizeObserver(update);
    observer.observe(element);
    update();
    return () => {
      observer.disconnect();
    };
  }, [notes]);

  return (
    <div className="beside">
      <div id={`${field}-notes`} ref={box} className="notes">
        {notes.length === 0 && <p className="hint">{hint}</p>}
        <div aria-live="polite" aria-atomic="true">
          {notes.map((note, index) => (
            <NoteText key={index} note={note} />
          ))}
        </div>
      </div>
      {choicesFor(notes, allowed).map((code) => (
        <label key={code} className="tick">
          <input
            type="checkbox"
            checked={allowed.includes(code)}
            onChange={({ target }) => {
              const others = allowed.filter((it) => it !== code);
              form.onEdit({ allowed: target.checked ? [...others, code] : others });
            }}
          />
          {CHOICES[code]}
        </label>
      ))}
    </div>
  );
}

export function NoteText({ note }: { note: Note }): ReactElement {
  return (
    <p className={`note ${note.severity}`}>
      <strong>{WORDS[note.severity]}:</strong> {withCode(note.message)}.{" "}
      {note.help && <span className="help">Help: {withCode(note.help)}.</span>}
    </p>
  );
}

/** The library puts names between backticks, and the user's own text in quotes, which stays as it is. */
function withCode(text: string): (string | ReactElement)[] {
  const parts = text.split(/("(?:[^"\\]|\\.)*"|`[^`]+`)/);
  return parts.map((part, index) =>
    /^`.+`$/.test(part) ? <code key={index}>{part.slice(1, -1)}</code> : part,
  );
}
