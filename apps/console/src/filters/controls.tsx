import { TextInput } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import { useTeamNames } from '../api/lists';
import { SelectField } from '../input/choice-fields';
import { useMe } from '../sign-in/me';

interface Props {
  readonly value: string | undefined;
  readonly onChange: (value: string) => void;
  /** True if the text needs more room than a filter usually has. */
  readonly wide?: boolean;
}

const WIDE = '10.5rem';

interface SelectFilterProps extends Props {
  readonly label: string;
  /** The options, as pairs of a value and a label. The empty value means no filter. */
  readonly options: readonly (readonly [value: string, label: string])[];
}

export function SelectFilter({ label, options, value = '', onChange, wide }: SelectFilterProps): ReactNode {
  // A shared URL can contain a value that is no longer offered, and the filter must still show that value.
  const all = options.some(([known]) => known === value) ? options : [...options, [value, value] as const];
  return (
    <SelectField
      aria-label={label}
      miw={wide ? WIDE : undefined}
      value={value}
      onChange={onChange}
      data={all.map(([option, text]) => ({ value: option, label: text }))}
    />
  );
}

export function TeamFilter({ deleted = [], ...props }: Props & { readonly deleted?: readonly string[] }): ReactNode {
  const teams = useTeamNames();
  const { role, team } = useMe();
  const hasOneTeam = team !== null || (role === 'member' && teams.length < 2);
  if (hasOneTeam && props.value === undefined) return null;
  return (
    <SelectFilter
      label="Team"
      options={[
        ['', 'All teams'],
        ...teams.map((name) => [name, name] as const),
        ...deleted.map((name) => [name, `${name} (deleted)`] as const),
      ]}
      {...props}
    />
  );
}

/** A text filter that is applied after a pause in typing. */
export function TextFilter({ label, value = '', onChange, wide }: Props & { readonly label: string }): ReactNode {
  const [draft, setDraft] = useState<string>();
  const apply = useDebouncedCallback((text: string) => onChange(text.trim()), 250);
  return (
    <TextInput
      type="search"
      aria-label={label}
      placeholder={label}
      miw={wide ? WIDE : undefined}
      value={draft ?? value}
      onChange={({ currentTarget }) => (setDraft(currentTarget.value), apply(currentTarget.value))}
      onBlur={() => (apply.flush(), setDraft(undefined))}
    />
  );
}
