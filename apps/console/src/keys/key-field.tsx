import type { AutocompleteProps } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { api, dataOf } from '../api/client';
import { SuggestField } from '../input/choice-fields';
import { hideSecret } from './hide-secret';
import { keyLabels } from './key-labels';
import { useNamedKey } from './key-names';

const MAX_SUGGESTED = 20;

interface Props extends Omit<AutocompleteProps, 'value' | 'data' | 'onChange'> {
  /** A key's id, or the text that was typed. `findKeyId` resolves either. */
  readonly value: string;
  /** Receives the text as it is typed. */
  readonly onChange: (text: string) => void;
  /** Receives the id of a chosen suggestion. The default is `onChange`. */
  readonly onChoose?: (id: string) => void;
}

/** A field for one key, which suggests the first matches of a search on the server. */
export function KeyField({ value, onChange, onChoose = onChange, ...rest }: Props): ReactNode {
  const chosen = useNamedKey(value);
  const chosenLabel = chosen?.team ? `${chosen.name} (${chosen.team})` : chosen?.name;
  // This is undefined while the field does not have the focus.
  const [typed, setTyped] = useState<string>();
  const [search] = useDebouncedValue(hideSecret(typed?.trim() ?? ''), 200);
  const {
    data: page,
    error,
    isPlaceholderData,
  } = useQuery({
    queryKey: ['key-search', search],
    queryFn: () => {
      const query = { search: search || undefined, include_revoked: true, limit: MAX_SUGGESTED };
      return dataOf(api.GET('/admin/v1/keys', { params: { query } }));
    },
    enabled: typed !== undefined,
    placeholderData: keepPreviousData,
  });
  const ids = new Map([...keyLabels(page?.data ?? [])].map(([id, label]) => [label, id]));
  const note =
    error?.message ??
    (page?.next_cursor ? 'Type a name or a team to find others.' : page?.data.length === 0 && 'No key matches.');
  const choose = (id: string | undefined): void => void (id === undefined || (setTyped(''), onChoose(id)));
  const chooseTyped = (): void => {
    const isCurrent = search !== '' && search === hideSecret(typed?.trim() ?? '') && !isPlaceholderData;
    if (isCurrent) choose(ids.size === 1 ? page?.data[0]?.id : ids.get(search));
  };
  return (
    <SuggestField
      {...rest}
      maxLength={200}
      data={[...ids.keys(), ...(note ? [{ value: note, disabled: true }] : [])]}
      filter={({ options }) => options}
      value={typed || (chosenLabel ?? value)}
      onFocus={({ currentTarget }) => (setTyped(''), currentTarget.select())}
      // Mantine handles Enter itself if the arrow keys have reached a suggestion.
      onKeyDown={({ key, currentTarget }) =>
        key === 'Enter' && !currentTarget.getAttribute('aria-activedescendant') && chooseTyped()
      }
      // Mantine's `onChange` is not used, because it also reports the label of a chosen suggestion.
      onInput={({ currentTarget }) => (setTyped(currentTarget.value), onChange(currentTarget.value))}
      onOptionSubmit={(label) => choose(ids.get(label))}
      onBlur={() => setTyped(undefined)}
    />
  );
}

/** A filter by key, which is applied on choosing a suggestion or clearing the field. Other text is dropped on leaving. */
export function KeyFilter({
  value = '',
  onChange,
}: {
  readonly value: string | undefined;
  readonly onChange: (id: string) => void;
}): ReactNode {
  return (
    <KeyField
      aria-label="Key"
      placeholder="Key"
      comboboxProps={{ width: 280, position: 'bottom-start' }}
      value={value}
      onChange={(text) => text === '' && onChange('')}
      onChoose={onChange}
    />
  );
}
