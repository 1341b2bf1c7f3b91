import {
  ArrayNotEmpty,
  IsArray,
  IsBoolean,
  IsIn,
  IsInstance,
  IsInt,
  IsNumber,
  IsUrl,
  Matches,
  Max,
  Min,
} from 'class-validator';
import { Secret, formatDuration, formatSize, parseDuration, parseSize } from '@sluice/core';
import { POSTGRES_URL_EXPECTED } from '../stores/postgres/split-url';
import { VALKEY_URL_EXPECTED, readValkeyUrl } from '../stores/read-valkey';
import type { Path, Report } from './problems';

/** A type of config value: how its text is parsed, and the class-validator rules that the result must meet. */
export interface Kind {
  /** A description of valid values, which completes "expected ..." in an error. */
  readonly expected: string;
  readonly rules: readonly PropertyDecorator[];
  /** Parses the text. For invalid text, returns a value that breaks the rules, such as `NaN`. */
  readonly fromText: (text: string) => unknown;
  /** Converts a list or a mapping. Without this hook, the rules see it as the file has it. */
  readonly fromCollection?: (value: unknown, path: Path, report: Report) => unknown;
  /** True if an invalid value must not be quoted in the error. */
  readonly sensitive?: boolean;
}

/** The longest duration. Node's timers overflow at just under 25 days. */
const MAX_DURATION = 24 * 86_400_000;

const PRINTABLE = /^\P{Cc}+$/u;

export const text: Kind = { expected: 'one line of text', rules: [Matches(PRINTABLE)], fromText: (value) => value };

/** Matches PEM, PEM in base64, and the bare base64 of a key or a certificate. */
const PEM_CONTENTS = /-----BEGIN|^["']?(?:LS0tLS1|M[A-I][\w+/]{58})/;

/** The path of a PEM file. Its contents are easily given by mistake, and may be a private key. */
export const pemFile: Kind = {
  expected: "a file's path, not its contents",
  rules: [Matches(PRINTABLE)],
  fromText: (value) => (PEM_CONTENTS.test(value) ? NaN : value),
  sensitive: true,
};

export function matching(pattern: RegExp, expected: string): Kind {
  return { expected, rules: [Matches(pattern)], fromText: (value) => value };
}

/**
 * Matches an unresolved variable reference or a quoted text. Used as a key, that would be guessable or would never
 * work.
 */
const UNRESOLVED = /^(?:\$\{.*|\$\(.*|\$[A-Z_][A-Z\d_]*|os\.environ\/.*|["'].*)$/;

export const secret: Kind = {
  expected:
    "a key of printable ASCII characters, with no spaces, that is not itself a quoted text or a variable's name. A file reads a variable as ${NAME}; .env reads none",
  rules: [IsInstance(Secret)],
  fromText: (value) => (/^[!-~]+$/.test(value) && !UNRESOLVED.test(value) ? new Secret(value) : NaN),
  sensitive: true,
};

export const httpUrl: Kind = {
  expected: 'a URL that starts with http:// or https://, with no user name or password',
  rules: [
    IsUrl({
      protocols: ['http', 'https'],
      require_protocol: true,
      require_tld: false,
      disallow_auth: true,
      allow_underscores: true,
      allow_trailing_dot: true,
      allow_fragments: false,
    }),
  ],
  fromText: (value) => (URL.canParse(value) ? value : NaN),
  sensitive: true,
};

export const valkeyUrl: Kind = {
  expected: VALKEY_URL_EXPECTED,
  rules: [IsInstance(Secret)],
  fromText: (value) => (readValkeyUrl(value) === undefined ? NaN : new Secret(value)),
  sensitive: true,
};

export const secretUrl: Kind = {
  expected: 'a URL that starts with http:// or https://. Percent-encode any user name and password',
  rules: [IsInstance(Secret)],
  fromText: (value) =>
    /^https?:\/\/(?:(?:[\w.~!*:+=-]|%[0-7][\da-f])+@)?[^/@\s]+(?:[/?]\S*)?$/i.test(value) && URL.canParse(value)
      ? new Secret(value)
      : NaN,
  sensitive: true,
};

/** Checks only how the URL starts. `readPostgres` checks the rest, so that its error can name the invalid parameter. */
export const postgresUrl: Kind = {
  expected: POSTGRES_URL_EXPECTED,
  rules: [IsInstance(Secret)],
  fromText: (value) => (/^(?:postgres(?:ql)?:\/\/|\w+\s*=)/i.test(value) ? new Secret(value) : NaN),
  sensitive: true,
};

const BOOLEANS = new Map(
  Object.entries({ true: true, yes: true, on: true, 1: true, false: false, no: false, off: false, 0: false }),
);

export const boolean: Kind = {
  expected: 'true or false',
  rules: [IsBoolean()],
  fromText: (value) => BOOLEANS.get(value.toLowerCase()) ?? NaN,
};

export function oneOf(choices: readonly string[]): Kind {
  const hyphenated = (value: string): string => value.toLowerCase().replaceAll('_', '-');
  return {
    expected: `one of ${choices.join(', ')}`,
    rules: [IsIn(choices)],
    fromText: (value) => choices.find((choice) => hyphenated(choice) === hyphenated(value)) ?? value,
  };
}

export function someOf(choices: readonly string[]): Kind {
  return {
    expected: `a list of some of ${choices.join(', ')}`,
    rules: [ArrayNotEmpty(), IsIn(choices, { each: true })],
    fromText: (value) => [value],
  };
}

export function integer(min: number, max: number): Kind {
  return {
    expected: `a whole number from ${min} to ${max}`,
    rules: [IsInt(), Min(min), Max(max)],
    fromText: toNumber,
  };
}

export function decimal(max: number): Kind {
  return { expected: `a number from 0 to ${max}`, rules: [IsNumber(), Min(0), Max(max)], fromText: toNumber };
}

export function duration(min = 1, max = MAX_DURATION): Kind {
  return {
    expected: `a duration with a unit, such as 500ms, 30s or 10m, from ${formatDuration(min)} to ${formatDuration(max)}`,
    rules: [IsInt(), Min(min), Max(max)],
    fromText: (value) => parseDuration(value) ?? NaN,
  };
}

export function size(max: number): Kind {
  return {
    expected: `a size such as 512KiB or 32MiB, from 1KiB to ${formatSize(max)}`,
    rules: [IsInt(), Min(1000), Max(max)],
    fromText: (value) => parseSize(value) ?? NaN,
  };
}

/** A list of names. A single name counts as a list of one. */
export const names: Kind = {
  expected: 'a list of names',
  rules: [IsArray(), Matches(PRINTABLE, { each: true })],
  fromText: (value) => [value],
};

/** A list of names that can also be written as one text with commas, so that a variable can hold it. */
export const nameList: Kind = {
  ...names,
  expected: 'names with commas between them',
  fromText: (value) => value.split(/[\s,]+/).filter(Boolean),
};

export const origins: Kind = {
  expected: 'origins such as https://app.example.com with commas between them, or *',
  rules: [IsArray(), Matches(/^(?:\*|[a-z][a-z\d+.-]*:\/\/[^\s/*,]+\/?)$/i, { each: true })],
  fromText: (value) => value.split(/[\s,]+/).filter(Boolean),
};

export const list: Kind = { expected: 'a list', rules: [IsArray()], fromText: () => NaN };

export const mapping: Kind = { expected: 'a mapping', rules: [IsInstance(Map)], fromText: () => NaN, sensitive: true };

function toNumber(value: string): number {
  return /^\+?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i.test(value) ? Number(value) : NaN;
}

export const pathOrUrl: Kind = {
  ...secretUrl,
  expected: `a file's path, or ${secretUrl.expected}`,
  fromText: (value) => (value.includes('://') ? secretUrl.fromText(value) : new Secret(value)),
};
