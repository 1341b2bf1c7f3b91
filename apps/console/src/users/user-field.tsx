import type { AutocompleteProps } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { api, dataOf } from '../api/client';
import { SuggestField } from '../input/choice-fields';
import { useMe } from '../sign-in/me';
import { uniqueName, useUser } from './user-names';

interface Props extends Omit<AutocompleteProps, 'value' | 'data'> {
  /** A user's id, or the text that was typed. `findUserId` resolves either. */
  readonly value: string;
  /** The team whose members are suggested. */
  readonly team?: string;
}

/** A field for one user, which suggests the first matches of a search on the server. */
export function UserField({ value, team, onChange, ...rest }: Props): ReactNode {
  const user = useUser(value);
  const [typed, setTyped] = useState('');
  const [search] = useDebouncedValue(typed.trim(), 200);
  const { data = [] } = useQuery({
    queryKey: ['user-search', search, team],
    queryFn: async () =>
      (await dataOf(api.GET('/admin/v1/users', { params: { query: { search, team, limit: 8 } } }))).data.map(
        uniqueName,
      ),
    enabled: search !== '',
    placeholderData: keepPreviousData,
  });
  return (
    <SuggestField
      {...rest}
      maxLength={320}
      data={search === '' ? [] : data}
      filter={({ options }) => options}
      value={user ? uniqueName(user) : value}
      onChange={(text) => (setTyped(text), onChange?.(text))}
    />
  );
}

/** A filter by user, which is applied on choosing a suggestion, pressing Enter, leaving the field or clearing it. */
export function UserFilter({
  value = '',
  onChange,
}: {
  readonly value: string | undefined;
  readonly onChange: (value: string) => void;
}): ReactNode {
  const [draft, setDraft] = useState<string>();
  if (useMe().role === 'member' && value === '') return null;
  const apply = (text = draft): void => void (text === undefined || onChange(text.trim()));
  return (
    <UserField
      aria-label="User"
      placeholder="User"
      comboboxProps={{ width: 280, position: 'bottom-start' }}
      value={draft ?? value}
      onChange={(text) => (setDraft(text), text === '' && apply(text))}
      onOptionSubmit={apply}
      onKeyDown={({ key }) => key === 'Enter' && apply()}
      onBlur={() => (apply(), setDraft(undefined))}
    />
  );
}
