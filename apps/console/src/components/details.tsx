import { Fragment, type ReactNode } from 'react';

/** A list of labelled values. An entry with no value is left out. */
export function DetailList({ of }: { readonly of: Readonly<Record<string, ReactNode>> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(of)
        .filter(([, value]) => value != null && value !== false)
        .map(([name, value]) => (
          <Fragment key={name}>
            <dt className="dim">{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

/** A row of three or six statistics, each with a note under it. */
export function Stats({
  of,
}: {
  readonly of: Readonly<Record<string, readonly [value: string, note: ReactNode]>>;
}): ReactNode {
  return (
    <dl className="panel stats">
      {Object.entries(of).map(([name, [value, note]]) => (
        <div key={name} data-stat={name}>
          <dt className="dim">{name}</dt>
          <dd className="value">{value}</dd>
          <dd className="dim small">{note}</dd>
        </div>
      ))}
    </dl>
  );
}
