import { useState, type ComponentProps, type ReactNode } from 'react';
import { useVisit } from '../filters/use-visit';
import { ShowMore, Table } from './table';

const PAGE_SIZE = 100;

/** The number of rows in each table on which "Show more" was pressed, which the browser's Back button restores. */
const extended = new Map<string, number>();

/** A table that renders 100 rows at a time, for lists that are fully loaded but may be too long to render. */
export function LongTable<T>({ rows, ...rest }: ComponentProps<typeof Table<T>>): ReactNode {
  const place = `${useVisit()} ${rest.label}`;
  const [shown, setShown] = useState(extended.get(place) ?? PAGE_SIZE);
  const showMore = (): void => {
    extended.set(place, shown + PAGE_SIZE);
    setShown(shown + PAGE_SIZE);
  };
  return (
    <>
      <Table rows={rows.slice(0, shown)} {...rest} />
      {rows.length > shown && <ShowMore onClick={showMore} />}
    </>
  );
}
