import { Component, type ReactElement, type ReactNode } from "react";

export function Failure({ what, error }: { what: string; error: unknown }): ReactElement {
  return (
    <p role="alert" className="note error">
      <strong>{what}:</strong> {error instanceof Error ? error.message : String(error)}. Reload the
      page to try again.
    </p>
  );
}

/** A check that was aborted must not leave its last answers standing as if they held. */
export class FailureBoundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error };
  }

  override render(): ReactNode {
    const { error } = this.state;
    return error ? <Failure what="The check has failed" error={error} /> : this.props.children;
  }
}
