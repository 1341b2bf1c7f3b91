import { TextInput, type TextInputProps } from '@mantine/core';
import type { ReactNode } from 'react';
import { useFieldError } from './form-errors';
import { readNumber, type NumberRule } from './read-number';

interface Props extends Pick<TextInputProps, 'description' | 'error' | 'placeholder' | 'w' | 'autoFocus' | 'required'> {
  readonly rule: NumberRule;
  readonly value: string;
  readonly onChange: (text: string) => void;
}

/**
 * A number field that keeps the text exactly as typed, since dropping a keystroke would change the number. The form
 * parses the text with `readNumber`.
 */
export function NumberField({ rule, value, onChange, description, error, ...rest }: Props): ReactNode {
  const problem = useFieldError(rule.label, value);
  return (
    <TextInput
      {...rest}
      label={rule.label}
      error={error ?? problem}
      autoComplete="off"
      description={spelledOut(value, rule) ?? description}
      value={value}
      onChange={({ currentTarget }) => onChange(currentTarget.value)}
    />
  );
}

/**
 * Spells out an abbreviated number such as `2M`. Invalid text gets no hint, and is reported when the form is submitted.
 */
function spelledOut(text: string, rule: NumberRule): string | undefined {
  if (!/[a-z]/i.test(text)) return undefined;
  try {
    return `That is ${readNumber(text, rule)?.toLocaleString('en-US', { maximumFractionDigits: 9 })}.`;
  } catch {
    return undefined;
  }
}
