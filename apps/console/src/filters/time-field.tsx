import { TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { UNREADABLE_DAY, isDay } from '../input/read-day';

interface Props {
  readonly label: string;
  /** A date, or a time with its zone. */
  readonly value: string | undefined;
  readonly onChange: (time: string) => void;
}

/** A date and time that is entered in the browser's time zone, and reported in UTC. */
export function TimeField({ label, value = '', onChange }: Props): ReactNode {
  const report = ({ validity, value: entry }: HTMLInputElement): void =>
    onChange(validity.badInput ? UNREADABLE_DAY : entry && new Date(entry).toISOString());
  return (
    <TextInput
      type="datetime-local"
      step={1}
      max="9999-12-31T23:59:59"
      aria-label={label}
      title={label}
      style={{ flexBasis: '14rem', maxWidth: '14rem' }}
      value={isTime(value) ? toLocal(new Date(value)) : ''}
      onChange={({ currentTarget }) => report(currentTarget)}
    />
  );
}

export function isTime(text: string): boolean {
  return isDay(text.slice(0, 10)) && Date.parse(text) >= 0;
}

function toLocal(date: Date): string {
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}
