import { TextInput, type TextInputProps } from '@mantine/core';
import type { ReactNode } from 'react';
import { readNumber, type NumberRule } from './read-number';

interface Props extends Pick<TextInputProps, 'description' | 'placeholder' | 'w'> {
  readonly rule: NumberRule;
  readonly value: string;
  readonly onChange: (text: string) => void;
}

/** Keeps the text as it was typed, since dropping a keystroke changes the number. The form reads it with `readNumber`. */
export function NumberField({ rule, value, onChange, description, ...rest }: Props): ReactNode {
  return (
    <TextInput
      {...rest}
      label={rule.label}
      autoComplete="off"
      description={meaning(value, rule) ?? description}
      value={value}
      onChange={({ currentTarget }) => onChange(currentTarget.value)}
    />
  );
}

/** Spells out a number such as `2M`. Text that is no number yet is explained when the form is sent. */
function meaning(text: string, rule: NumberRule): string | undefined {
  if (!/[a-z]/i.test(text)) return undefined;
  try {
    return `That is ${readNumber(text, rule)?.toLocaleString('en-US', { maximumFractionDigits: 9 })}.`;
  } catch {
    return undefined;
  }
}
