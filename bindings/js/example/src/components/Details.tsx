import type { ReactElement } from "react";

interface DetailsProps {
  className: string;
  details: Record<string, string | number | null | undefined>;
}

/** Terms with their values. */
export function Details({ className, details }: DetailsProps): ReactElement {
  return (
    <dl className={className}>
      {Object.entries(details).map(([term, value]) => (
        <div key={term}>
          <dt>{term}</dt>
          <dd>{value ?? "not known"}</dd>
        </div>
      ))}
    </dl>
  );
}
