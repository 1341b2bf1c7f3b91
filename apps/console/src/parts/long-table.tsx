import { useState, type ComponentProps, type ReactNode } from 'react';
import { More, Table } from './table';

const AT_ONCE = 100;

/** For rows that are all at hand, and may be too many to draw. */
export function LongTable<T>({ rows, ...rest }: ComponentProps<typeof Table<T>>): ReactNode {
  const [shown, setShown] = useState(AT_ONCE);
  return (
    <>
      <Table rows={rows.slice(0, shown)} {...rest} />
      {rows.length > shown && <More onClick={() => setShown(shown + AT_ONCE)} />}
    </>
  );
}
