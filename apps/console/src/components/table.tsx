import { Button, Center } from '@mantine/core';
import type { MouseEvent, ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';

export interface Column<T> {
  readonly title: string;
  readonly cell: (row: T) => ReactNode;
  readonly numeric?: boolean;
  /** True if the column is hidden on a phone. */
  readonly hideOnPhone?: boolean;
  readonly width?: number | string;
  /** True if the column stays in view at the right edge when the table is too wide. */
  readonly pinned?: boolean;
}

interface Props<T> {
  readonly label: string;
  readonly columns: readonly (Column<T> | false)[];
  readonly rows: readonly T[];
  /** True if each row becomes a small grid on a phone, with a title on every cell. */
  readonly stackOnPhone?: boolean;
  readonly keyOf?: (row: T) => string | number;
  /** Returns a row's link. If this is set, the first cell is a link and the entire row is clickable. */
  readonly linkOf?: (row: T) => string;
}

export function Table<T>({ label, columns: allColumns, rows, stackOnPhone, keyOf, linkOf }: Props<T>): ReactNode {
  const navigate = useNavigate();
  const columns = allColumns.filter((column) => column !== false);
  const dataAttributes = ({ numeric, hideOnPhone, pinned }: Column<T>): object => ({
    'data-numeric': numeric,
    'data-minor': hideOnPhone,
    'data-pinned': pinned,
  });
  const open = ({ target }: MouseEvent, to: string): void => {
    if (!(target as Element).closest('a, button') && !getSelection()?.toString()) void navigate(to);
  };
  return (
    <div className="scroller" role="group" aria-label={label} tabIndex={linkOf ? undefined : 0}>
      <table className="table" aria-label={label} data-stacks={stackOnPhone}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.title} scope="col" style={{ width: column.width }} {...dataAttributes(column)}>
                {column.title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr
              key={keyOf?.(row) ?? index}
              data-opens={linkOf && true}
              onClick={linkOf && ((event) => open(event, linkOf(row)))}
            >
              {columns.map((column, i) => (
                <td key={column.title} data-title={column.title} {...dataAttributes(column)}>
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

export function ShowMore({
  onClick,
  loading,
}: {
  readonly onClick: () => unknown;
  readonly loading?: boolean;
}): ReactNode {
  return (
    <Center p={8} style={{ borderTop: '1px solid var(--line)' }}>
      <Button variant="default" aria-busy={loading} onClick={() => loading || void onClick()}>
        {loading ? 'Loading' : 'Show more'}
      </Button>
    </Center>
  );
}
