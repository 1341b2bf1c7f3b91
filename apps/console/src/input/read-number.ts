import { count } from '../format/numbers';
import { FieldError } from './field-error';

export interface NumberRule {
  /** The field's label, which starts each error message. */
  readonly label: string;
  readonly kind: 'whole' | 'decimal' | 'dollars';
  readonly min: number;
  readonly max: number;
}

const EXPONENTS: Readonly<Record<string, number>> = { k: 3, thousand: 3, m: 6, million: 6, b: 9, billion: 9 };

/**
 * Matches digits with one kind of thousands separator, an optional fraction, and an optional exponent or multiplier.
 */
const NUMBER =
  /^(\d*|[1-9]\d{0,2}([, _'’])\d{3}(?:\2\d{3})*)(\.\d*)?(?:e([+-]?\d{1,2})| ?(k|m|b|thousand|million|billion))?$/;

/** Matches an ambiguous number such as `1.000`, which in many countries means one thousand. */
const POINT_MAY_GROUP = /^[1-9]\d{0,2}\.\d{3}$/;

/** Parses a typed number, or returns `null` for a blank. Throws an error that names the field and the cause. */
export function readNumber(typed: string, { label, kind, min, max }: NumberRule): number | null {
  const shown = typed.trim();
  if (shown === '') return null;
  const fault = (cause: string): Error => new FieldError(label, `"${shown.slice(0, 40)}" ${cause}`, shown);
  // Pasted text can have non-breaking spaces, full-width digits and invisible marks.
  const plain = shown
    .replace(/[\p{Zs}\uff01-\uff5e]/gu, (sign) => sign.normalize('NFKC'))
    .replace(/\p{Cf}/gu, '')
    .toLowerCase();
  const text = kind === 'dollars' ? plain.replace(/^(?:us)?\$ ?|^usd ?| ?(?:\$|usd)$/g, '') : plain;
  if (/^[-−]\$?[\d.]/.test(text)) throw fault('is negative.');
  const [, whole = '', , fraction = '', exponent, multiplier = ''] = NUMBER.exec(text) ?? [];
  if (!/\d/.test(whole + fraction)) {
    if (/^[\d.,]*\d,\d[\d.,]*$/.test(text))
      throw fault('is unclear. Use a point for decimals, and commas only between thousands.');
    throw fault(`is not a number. Write one such as ${max > 1500 ? '1500 or 1.5k' : max}, or leave the field blank.`);
  }
  const value = Number(`${whole.replace(/\D/g, '')}${fraction}e${exponent ?? EXPONENTS[multiplier] ?? 0}`);
  if (POINT_MAY_GROUP.test(text) && value * 1000 <= max)
    throw fault(
      `is unclear. Write ${text.replace('.', '')}, or ${kind === 'whole' ? 'another whole number' : `${text}0`}.`,
    );
  if (kind === 'whole' && !Number.isInteger(value)) throw fault('is not a whole number.');
  if (value < min || value > max) throw fault(`is not between ${count(min)} and ${count(max)}.`);
  return value;
}

/** Returns text that `readNumber` parses back to `value`. */
export function numberText(value: number | null | undefined): string {
  const text = `${value ?? ''}`;
  return POINT_MAY_GROUP.test(text) ? `${text}0` : text;
}
