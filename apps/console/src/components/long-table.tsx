import { useState, type ComponentProps, type ReactNode } from 'react';
import { ShowMore, Table } from './table';

const PAGE_SIZE = 100;

/** A table that renders 100 rows at a time, for lists that are fully loaded but may be too long to render. */
export function LongTable<T>({ rows, ...rest }: ComponentProps<typeof Table<T>>): ReactNode {
  const [shown, setShown] = useState(PAGE_SIZE);
  return (
    <>
      <Table rows={rows.slice(0, shown)} {...rest} />
      {rows.length > shown && <ShowMore onClick={() => setShown(shown + PAGE_SIZE)} />}
    </>
  );
}
