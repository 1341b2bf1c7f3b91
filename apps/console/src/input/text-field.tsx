import { TextInput, type TextInputProps } from '@mantine/core';
import type { ReactNode } from 'react';
import { useFieldError } from './form-errors';

interface Props extends Omit<TextInputProps, 'value' | 'onChange'> {
  readonly value: string;
  readonly onChange: (text: string) => void;
}

export function TextField({ onChange, error, ...rest }: Props): ReactNode {
  const problem = useFieldError(rest.label, rest.value);
  return (
    <TextInput
      autoComplete="off"
      {...rest}
      error={error ?? problem}
      onChange={({ currentTarget }) => onChange(currentTarget.value)}
    />
  );
}
