import { MOMENT_EXPECTED } from '@sluice/core';
import { MAX_LIMIT, ROLES } from '../identity/access';
import { integer, mapping, oneOf, text, type Kind } from '../validation/kinds';
import { Field, readSection, type Raw, type RawMap } from '../validation/section';

/** How the config file spells a value, without the rules that the value must meet. */
type Syntax = Omit<Kind, 'rules'>;

/** Lets the config file set a field of a shared schema. Only the field's own class-validator rules apply. */
export function InFile(syntax: Syntax): PropertyDecorator {
  return Field({ ...syntax, rules: [] }, 'required');
}

/** Zero is not allowed, because some would read it as "no limit" and others as "no requests". */
export const limit: Kind = integer(1, MAX_LIMIT);

export const role: Syntax = { ...oneOf(ROLES), fromText: (value) => value.toLowerCase().replace('-', '_') };

export const teamName: Syntax = { ...text, expected: "a team's name" };

export const time: Syntax = { ...text, expected: MOMENT_EXPECTED };

export const percentages: Syntax = {
  expected: 'a list of up to 10 whole percentages from 1 to 100',
  fromText: (value) => [toPercentage(value)],
  fromCollection: (value) => (Array.isArray(value) ? value.map(toPercentage) : NaN),
};

/** A nested mapping. If it is invalid, its own problems are reported and the field is left unset. */
export function sectionOf(section: new () => object): Syntax {
  return {
    ...mapping,
    fromCollection: (value, path, report) =>
      value instanceof Map ? readSection(section, value as RawMap, path, report) : NaN,
  };
}

/** A list of nested mappings. An invalid item has its own problems reported, and is left out. */
export function listOf(section: new () => object, expected: string): Syntax {
  return {
    expected,
    fromText: () => NaN,
    fromCollection: (value, path, report) =>
      Array.isArray(value)
        ? value.flatMap((item: Raw, i) => readSection(section, item, [...path, i], report) ?? [])
        : NaN,
  };
}

function toPercentage(value: unknown): number {
  return typeof value === 'string' && /^[1-9]\d*$/.test(value) ? Number(value) : NaN;
}
