import { Fragment, useLayoutEffect, useRef, type ReactElement } from "react";
import type { Note } from "../form/fields";

const WORDS: Record<Note["severity"], string> = {
  error: "Error",
  warning: "Warning",
  good: "Fits",
};

interface NotesProps {
  id: string;
  hint: string;
  notes: readonly Note[];
}

/** A field's hint, or its findings. Its height is fixed, so that an answer moves nothing. */
export function Notes({ id, hint, notes }: NotesProps): ReactElement {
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
    <div id={id} ref={box} className="notes">
      {notes.length === 0 && <p className="hint">{hint}</p>}
      <div aria-live="polite" aria-atomic="true">
        {notes.map((note, index) => (
          <NoteText key={index} note={note} />
        ))}
      </div>
    </div>
  );
}

export function NoteText({ note }: { note: Note }): ReactElement {
  // Help puts what to write between backticks.
  const help = note.help?.split(/`([^`]+)`/);
  return (
    <p className={`note ${note.severity}`}>
      <strong>{WORDS[note.severity]}:</strong> {note.message}.{" "}
      {help && (
        <span className="help">
          Help:{" "}
          {help.map((part, index) => (
            <Fragment key={index}>{index % 2 === 1 ? <code>{part}</code> : part}</Fragment>
          ))}
          .
        </span>
      )}
    </p>
  );
}
