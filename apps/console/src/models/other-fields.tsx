import { Textarea } from '@mantine/core';
import type { ReactNode } from 'react';
import { Fold } from '../components/fold';

interface Props {
  readonly title: string;
  readonly label: string;
  /** The names of some of the fields. */
  readonly examples: string;
  readonly placeholder: string;
  readonly error: string | undefined;
  readonly value: string;
  readonly onChange: (text: string) => void;
}

/** A JSON editor for the fields that have no control of their own. It starts folded if it is empty. */
export function OtherFields({ title, examples, onChange, ...rest }: Props): ReactNode {
  return (
    <Fold title={title} startsOpen={rest.value !== ''}>
      <Textarea
        {...rest}
        description={`JSON, with the config file's names, such as ${examples}.`}
        rows={Math.min(Math.max(rest.value.split('\n').length, 2), 14)}
        spellCheck={false}
        styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)', fontSize: '0.75rem' } }}
        onChange={({ currentTarget }) => onChange(currentTarget.value)}
      />
    </Fold>
  );
}
