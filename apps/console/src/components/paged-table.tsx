import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import type { ComponentProps, ReactNode } from 'react';
import { QueryView } from './states';
import { ShowMore, Table } from './table';

interface Props<T> extends Omit<ComponentProps<typeof Table<T>>, 'rows'> {
  readonly query: UseInfiniteQueryResult<T[]>;
  /** What is shown if the list has no items. */
  readonly empty: ReactNode;
}

/** A table of a list that is fetched one page at a time. */
export function PagedTable<T>({ query, empty, ...table }: Props<T>): ReactNode {
  return (
    <QueryView query={query}>
      {(rows) => (
        <>
          {rows.length === 0 ? empty : <Table rows={rows} {...table} />}
          {query.hasNextPage && <ShowMore onClick={query.fetchNextPage} loading={query.isFetchingNextPage} />}
        </>
      )}
    </QueryView>
  );
}
