import { MOMENT_EXPECTED, parseMoment } from '@sluice/core';
import { Matches, ValidateBy, ValidateNested, type ValidationOptions } from 'class-validator';

export const NESTED = 'sluice:nested';

const MAX_METADATA_BYTES = 4096;
const MAX_METADATA_DEPTH = 8;

/** `what` completes the sentence "The field must be ...". Every rule of a field is given the same. */
export function mustBe(what: string): ValidationOptions {
  return { message: what };
}

/** A field that is itself a DTO. */
export function Nested(type: new () => object): PropertyDecorator {
  return (target, property) => {
    Reflect.defineMetadata(NESTED, type, target, property);
    ValidateNested(mustBe('an object'))(target, property);
    Satisfies('an object', (value) => value instanceof type)(target, property);
  };
}

export function Satisfies(what: string, validate: (value: unknown) => boolean): PropertyDecorator {
  return ValidateBy({ name: 'satisfies', validator: { validate } }, mustBe(what));
}

export function IsMoment(): PropertyDecorator {
  return Satisfies(MOMENT_EXPECTED, (value) => typeof value === 'string' && parseMoment(value) !== undefined);
}

export function IsLabel(most: number, options?: ValidationOptions): PropertyDecorator {
  const what = `text of 1 to ${most} characters, with no control characters`;
  return Matches(new RegExp(`^(?=\\s*\\S)[^\\p{Cc}\\p{Cs}]{1,${most}}$`, 'u'), { ...mustBe(what), ...options });
}

/** A team's name in a filter, with room for the `#1` that selects an earlier team of that name. */
export function IsTeamFilter(): PropertyDecorator {
  return IsLabel(80);
}

export function IsNames(): PropertyDecorator {
  const isName = (name: unknown): boolean => typeof name === 'string' && /^[\w.-]{1,64}$/.test(name);
  return Satisfies(
    'a list of up to 100 names',
    (value) => Array.isArray(value) && value.length <= 100 && value.every(isName),
  );
}

export function IsMetadata(): PropertyDecorator {
  return Satisfies(
    `an object of up to ${MAX_METADATA_BYTES} bytes and ${MAX_METADATA_DEPTH} levels, with no number beyond 2^53`,
    (value) =>
      isRecord(value) &&
      isKeptExactly(value, MAX_METADATA_DEPTH) &&
      Buffer.byteLength(JSON.stringify(value)) <= MAX_METADATA_BYTES,
  );
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function isKeptExactly(value: unknown, levels: number): boolean {
  if (typeof value === 'number') return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  if (typeof value !== 'object' || value === null) return true;
  return levels > 0 && Object.values(value).every((inner) => isKeptExactly(inner, levels - 1));
}
