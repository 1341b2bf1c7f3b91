import { Textarea } from '@mantine/core';
import type { ReactNode } from 'react';

interface Props {
  readonly label: string;
  readonly description: string;
  readonly placeholder: string;
  readonly error: string | undefined;
  readonly value: string;
  readonly onChange: (text: string) => void;
}

export function JsonField({ onChange, ...rest }: Props): ReactNode {
  return (
    <Textarea
      {...rest}
      rows={Math.min(Math.max(rest.value.split('\n').length, 2), 14)}
      spellCheck={false}
      styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)', fontSize: '0.75rem' } }}
      onChange={({ currentTarget }) => onChange(currentTarget.value)}
    />
  );
}
