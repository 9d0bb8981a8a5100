import { useId, useState, type ReactElement } from "react";

interface SnippetProps {
  title: string;
  fileName: string;
  text: string;
}

/** A text to read, copy or download. */
export function Snippet({ title, fileName, text }: SnippetProps): ReactElement {
  const heading = useId();
  const [status, setStatus] = useState("");

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setStatus("Copied.");
    } catch {
      setStatus("Copying is not allowed here.");
    }
  }

  function download(): void {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    link.download = fileName;
    link.click();
    URL.revokeObjectURL(link.href);
  }

  return (
    <section className="snippet" aria-labelledby={heading}>
      <h3 id={heading}>{title}</h3>
      <div className="actions">
        <button type="button" aria-describedby={heading} onClick={() => void copy()}>
          Copy
        </button>
        <button type="button" aria-describedby={heading} onClick={download}>
          Download
        </button>
        <span role="status">{status}</span>
      </div>
      <pre tabIndex={0} role="group" aria-label={fileName}>
        {text}
      </pre>
    </section>
  );
}
