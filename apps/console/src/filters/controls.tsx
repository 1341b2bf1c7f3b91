import { NativeSelect, TextInput } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import { useTeams } from '../api/lists';
import { useMe } from '../sign-in/me';

interface Props {
  readonly value: string | undefined;
  readonly onChange: (value: string) => void;
}

interface ChoiceProps extends Props {
  readonly label: string;
  /** Labels by value. The one for a blank value stands for no filter. */
  readonly options: readonly (readonly [value: string, label: string])[];
}

export function Choice({ label, options, value = '', onChange }: ChoiceProps): ReactNode {
  // A shared URL can hold a value that is no longer offered, and the filter must still show.
  const all = options.some(([known]) => known === value) ? options : [...options, [value, value] as const];
  return (
    <NativeSelect
      aria-label={label}
      value={value}
      onChange={({ currentTarget }) => onChange(currentTarget.value)}
      data={all.map(([option, text]) => ({ value: option, label: text }))}
    />
  );
}

export function TeamChoice(props: Props): ReactNode {
  const teams = useTeams().data ?? [];
  if (useMe().team !== null && props.value === undefined) return null;
  return (
    <Choice label="Team" options={[['', 'All teams'], ...teams.map(({ name }) => [name, name] as const)]} {...props} />
  );
}

/** It waits for a pause in the typing. */
export function TextFilter({ label, value = '', onChange }: Props & { readonly label: string }): ReactNode {
  const [draft, setDraft] = useState<string>();
  const apply = useDebouncedCallback((text: string) => onChange(text.trim()), 250);
  return (
    <TextInput
      type="search"
      aria-label={label}
      placeholder={label}
      value={draft ?? value}
      onChange={({ currentTarget }) => (setDraft(currentTarget.value), apply(currentTarget.value))}
      onBlur={() => (apply.flush(), setDraft(undefined))}
    />
  );
}
