import { useId, type ReactNode } from 'react';

interface Props {
  readonly title?: ReactNode;
  readonly aside?: ReactNode;
  /** True to omit the padding, so that content such as a table reaches the panel's edges. */
  readonly flush?: boolean;
  readonly children: ReactNode;
}

export function Panel({ title, aside, flush, children }: Props): ReactNode {
  const id = useId();
  return (
    <section className="panel" aria-labelledby={title === undefined ? undefined : id}>
      {title !== undefined && (
        <div className="panel-head">
          <h2 id={id}>{title}</h2>
          {aside}
        </div>
      )}
      {flush ? children : <div className="panel-body">{children}</div>}
    </section>
  );
}
