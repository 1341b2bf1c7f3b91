import { TextInput, type TextInputProps } from '@mantine/core';
import type { ReactNode, SyntheticEvent } from 'react';
import { useFieldError } from './form-errors';
import { UNREADABLE_DAY, isDay } from './read-day';

interface Props extends Pick<TextInputProps, 'label' | 'aria-label' | 'error' | 'description' | 'required'> {
  readonly value: string;
  readonly onChange: (day: string) => void;
}

/**
 * A date field that distinguishes an invalid or incomplete date from a blank one, which the input's `value` does not.
 */
export function DayField({ value, onChange, error, ...rest }: Props): ReactNode {
  const problem = useFieldError(rest.label, value);
  const report = ({ currentTarget, type }: SyntheticEvent<HTMLInputElement>): void => {
    const next = currentTarget.validity.badInput ? UNREADABLE_DAY : currentTarget.value;
    // The browser sends no change event when the entry goes from blank to invalid, or back.
    const isEdit = type === 'change' || next === UNREADABLE_DAY || value === UNREADABLE_DAY;
    if (isEdit && next !== value) onChange(next);
  };
  return (
    <TextInput
      {...rest}
      type="date"
      error={error || problem}
      max="9999-12-31"
      value={isDay(value) ? value : ''}
      onChange={report}
      onKeyUp={report}
      // Mantine's focus trap handles Tab in a date field on a timer, which in a busy browser undoes later Tab presses.
      // The browser's own tab order is correct, since a date is never the first or the last control of a dialog.
      onKeyDown={(event) => event.key === 'Tab' && event.stopPropagation()}
    />
  );
}
