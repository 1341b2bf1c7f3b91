import { Button, Center } from '@mantine/core';
import type { MouseEvent, ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';

export interface Column<T> {
  readonly title: string;
  readonly cell: (row: T) => ReactNode;
  readonly numeric?: boolean;
  /** It is left out on a phone. */
  readonly minor?: boolean;
  readonly width?: number | string;
}

interface Props<T> {
  readonly label: string;
  readonly columns: readonly (Column<T> | false)[];
  readonly rows: readonly T[];
  /** On a phone each row becomes a small grid, in which every cell has its title. */
  readonly stacks?: boolean;
  readonly keyOf?: (row: T) => string | number;
  /** The first cell is then a link, and the whole row can be clicked. */
  readonly linkOf?: (row: T) => string;
}

export function Table<T>({ label, columns: given, rows, stacks, keyOf, linkOf }: Props<T>): ReactNode {
  const navigate = useNavigate();
  const columns = given.filter((column) => column !== false);
  const marks = ({ numeric, minor }: Column<T>): object => ({ 'data-numeric': numeric, 'data-minor': minor });
  const open = ({ target }: MouseEvent, to: string): void => {
    if (!(target as Element).closest('a, button') && !getSelection()?.toString()) void navigate(to);
  };
  return (
    <div className="scroller" role="group" aria-label={label} tabIndex={linkOf ? undefined : 0}>
      <table className="table" aria-label={label} data-stacks={stacks}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.title} scope="col" style={{ width: column.width }} {...marks(column)}>
                {column.title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, place) => (
            <tr
              key={keyOf?.(row) ?? place}
              data-opens={linkOf && true}
              onClick={linkOf && ((event) => open(event, linkOf(row)))}
            >
              {columns.map((column, i) => (
                <td key={column.title} data-title={column.title} {...marks(column)}>
                  {linkOf && i === 0 ? <Link to={linkOf(row)}>{column.cell(row)}</Link> : column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function More({ onClick, loading }: { readonly onClick: () => unknown; readonly loading?: boolean }): ReactNode {
  return (
    <Center p={8} style={{ borderTop: '1px solid var(--line)' }}>
      <Button variant="default" aria-busy={loading} onClick={() => loading || void onClick()}>
        {loading ? 'Loading' : 'Show more'}
      </Button>
    </Center>
  );
}
