import 'reflect-metadata';
import { MOMENT_EXPECTED, parseMoment } from '@sluice/core';
import { Matches, ValidateBy, ValidateNested, type ValidationOptions } from 'class-validator';

/** The metadata key under which `Nested` records a field's class. */
export const NESTED = 'sluice:nested';

/** The metadata key of a DTO whose undeclared fields are kept, because the config file's validator checks them. */
export const OPEN_FIELDS = 'sluice:open-fields';

/** Marks a bound that protects the admin API from its clients. The operator's config file is not held to it. */
export const API_ONLY: ValidationOptions = { groups: ['api'] };

const MAX_METADATA_BYTES = 4096;
const MAX_METADATA_DEPTH = 8;

/** `what` completes the sentence "The field must be ...". Give every rule of a field the same text. */
export function mustBe(what: string): ValidationOptions {
  return { message: what };
}

/** Marks a field whose value is itself a DTO. */
export function Nested(type: new () => object): PropertyDecorator {
  return (target, property) => {
    Reflect.defineMetadata(NESTED, type, target, property);
    ValidateNested(mustBe('an object'))(target, property);
    Satisfies('an object', (value) => value instanceof type)(target, property);
  };
}

/** The metadata key under which `NestedList` records the class of a field's items. */
export const NESTED_LIST = 'sluice:nested-list';

/** Marks a field whose value is a list of up to `maxLength` DTOs. */
export function NestedList(type: new () => object, maxLength: number): PropertyDecorator {
  const what = `a list of up to ${maxLength} objects`;
  const isValid = (value: unknown): boolean =>
    Array.isArray(value) && value.length <= maxLength && value.every((item) => item instanceof type);
  return (target, property) => {
    Reflect.defineMetadata(NESTED_LIST, type, target, property);
    ValidateNested(mustBe(what))(target, property);
    Satisfies(what, isValid)(target, property);
  };
}

export function Satisfies(
  what: string,
  validate: (value: unknown) => boolean,
  options?: ValidationOptions,
): PropertyDecorator {
  return ValidateBy({ name: 'satisfies', validator: { validate } }, { ...mustBe(what), ...options });
}

export function IsMoment(): PropertyDecorator {
  return Satisfies(MOMENT_EXPECTED, (value) => typeof value === 'string' && parseMoment(value) !== undefined);
}

export function IsLabel(maxLength: number, options?: ValidationOptions): PropertyDecorator {
  const what = `text of 1 to ${maxLength} characters, with no control characters`;
  return Matches(new RegExp(`^(?=\\s*\\S)[^\\p{Cc}\\p{Cs}]{1,${maxLength}}$`, 'u'), { ...mustBe(what), ...options });
}

/** Validates a team's name in a filter, with room for the `#1` that selects an earlier team of that name. */
export function IsTeamFilter(): PropertyDecorator {
  return IsLabel(80);
}

export function IsTextList(options: ValidationOptions): PropertyDecorator {
  const validate = (value: unknown): boolean => isListOf(value, /^\P{Cc}+$/u);
  return ValidateBy({ name: 'isTextList', validator: { validate } }, options);
}

/** Validates a list of the names of guardrails or providers. */
export function IsNames(): PropertyDecorator {
  const what = 'a list of up to 100 names';
  const isBounded = (value: unknown): boolean => isListOf(value, /^[\w.-]{1,64}$/) && value.length <= 100;
  return (target, property) => {
    IsTextList(mustBe(what))(target, property);
    Satisfies(what, isBounded, API_ONLY)(target, property);
  };
}

export function IsMetadata(): PropertyDecorator {
  return Satisfies(
    `an object of up to ${MAX_METADATA_BYTES} bytes and ${MAX_METADATA_DEPTH} levels, with no number beyond 2^53`,
    (value) =>
      isRecord(value) &&
      survivesJson(value, MAX_METADATA_DEPTH) &&
      Buffer.byteLength(JSON.stringify(value)) <= MAX_METADATA_BYTES,
  );
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function isListOf(value: unknown, pattern: RegExp): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === 'string' && pattern.test(item));
}

/** True if the value is at most `levels` deep, and has no number that JSON parsing may have rounded. */
export function survivesJson(value: unknown, levels: number): boolean {
  if (typeof value === 'number') return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  if (typeof value !== 'object' || value === null) return true;
  return levels > 0 && Object.values(value).every((inner) => survivesJson(inner, levels - 1));
}
