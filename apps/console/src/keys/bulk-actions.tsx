import { Group } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { firstPages } from '../api/lists';
import { useAction } from '../api/use-action';
import { count, plural } from '../format/numbers';
import { RowButton } from '../components/buttons';
import { Notice } from '../components/indicators';
import { useMe } from '../sign-in/me';
import { BULK_CHANGES, type BulkChange } from './bulk-changes';
import { BulkDialog } from './bulk-dialog';
import { readKeys, type Key, type KeyListFilter } from './key-list';
import { mayChange } from './may-change';
import type { Selection } from './use-selection';

const MAX_SELECTED = 5000;
const PAGE_SIZE = 500;

interface Props {
  readonly filter: KeyListFilter;
  readonly selection: Selection;
  readonly isEmpty: boolean;
}

/** The bar above the list of keys, which counts the selected keys and changes them. */
export function BulkActions({ filter, selection, isEmpty }: Props): ReactNode {
  const me = useMe();
  const [open, setOpen] = useState<{ change: BulkChange; keys: Key[] }>();
  const selectAll = useAction(async () => {
    const all = await readAll(filter);
    const keys = all.filter((key) => mayChange(me, key));
    selection.set(keys);
    return { selected: keys.length, leftOut: all.length - keys.length };
  });
  const { size } = selection.keys;
  const leftOut = selectAll.data?.selected === size ? selectAll.data.leftOut : 0;
  const clear = (): void => (selection.set([]), selectAll.reset());
  return (
    <>
      {!isEmpty && (
        <Group gap={8} px={14} py={8} style={{ borderBottom: '1px solid var(--line)' }}>
          <span className="dim small" aria-live="polite">
            {plural(size, 'key')} selected
            {leftOut > 0 && `, without ${count(leftOut)} that you cannot change`}
          </span>
          <RowButton isBusy={selectAll.isPending} onClick={selectAll.mutate}>
            Select all that match
          </RowButton>
          {size > 0 && <RowButton onClick={clear}>Select none</RowButton>}
          {size > 0 &&
            BULK_CHANGES.map((change) => (
              <RowButton
                key={change.label}
                danger={change.danger}
                onClick={() => setOpen({ change, keys: [...selection.keys.values()] })}
              >
                {change.label}
              </RowButton>
            ))}
          {selectAll.error && <Notice tone="bad">{selectAll.error.message}</Notice>}
        </Group>
      )}
      {open && <BulkDialog {...open} onDone={selection.set} onClose={() => setOpen(undefined)} />}
    </>
  );
}

async function readAll(filter: KeyListFilter): Promise<Key[]> {
  // The order of creation is the only one that cannot change between two pages.
  const { items, isComplete } = await firstPages(
    async ({ cursor }) => ({ data: await readKeys({ ...filter, sort: undefined }, cursor, PAGE_SIZE) }),
    MAX_SELECTED,
  );
  if (isComplete) return items;
  throw new Error(
    `More than ${count(MAX_SELECTED)} keys match, which is the most that can be selected. Narrow the filters.`,
  );
}
