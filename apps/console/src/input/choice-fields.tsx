import { Autocomplete, NativeSelect, type AutocompleteProps, type NativeSelectProps } from '@mantine/core';
import type { ReactNode } from 'react';
import { useFieldError } from './form-errors';

interface SelectProps extends Omit<NativeSelectProps, 'value' | 'onChange'> {
  readonly value: string;
  readonly onChange: (value: string) => void;
}

export function SelectField({ onChange, error, ...rest }: SelectProps): ReactNode {
  const problem = useFieldError(rest.label, rest.value);
  return (
    <NativeSelect {...rest} error={error ?? problem} onChange={({ currentTarget }) => onChange(currentTarget.value)} />
  );
}

/** A text field with suggestions. */
export function SuggestField(props: Omit<AutocompleteProps, 'error'>): ReactNode {
  return <Autocomplete limit={100} {...props} error={useFieldError(props.label, props.value)} />;
}
