import { TextInput, type TextInputProps } from '@mantine/core';
import type { ReactNode } from 'react';

interface Props extends Omit<TextInputProps, 'value' | 'onChange'> {
  readonly value: string;
  readonly onChange: (text: string) => void;
}

export function TextField({ onChange, ...rest }: Props): ReactNode {
  return <TextInput autoComplete="off" {...rest} onChange={({ currentTarget }) => onChange(currentTarget.value)} />;
}
