import { Fragment, type ReactNode } from "react";

/** Names and values in two columns. A row without a value is left out. */
export function Facts({ rows }: { rows: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(rows)
        .filter(([, value]) => value != null && value !== "" && value !== false)
        .map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}
