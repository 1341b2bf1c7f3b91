import { isRecord } from '@sluice/config';

/**
 * Rejects a field. `problem` completes a sentence that starts with the field's name, and must not contain a value that
 * could be a key.
 */
export type Refuse = (name: string, problem: string) => void;

type Maybe<T> = T | null | undefined;

const TEXT = /^[^\p{Cc}\p{Cs}]{1,256}$/u;
const FLAGS = new Map(Object.entries({ true: true, 1: true, false: false, 0: false }));

/** True for a value that sets nothing, as LiteLLM's defaults do. Zero is a limit, so it is not empty. */
export function isEmpty(value: unknown, levels = 4): boolean {
  if (value === undefined || value === null || value === '' || value === false) return true;
  if (Array.isArray(value)) return value.length === 0;
  if (!isRecord(value) || value instanceof Date || levels === 0) return false;
  return Object.values(value).every((inner) => isEmpty(inner, levels - 1));
}

/**
 * A request's body or query, or a table's row, read as leniently as LiteLLM reads it. Each method returns `undefined`
 * for an absent or rejected field, and null for null. Unread fields are tracked, so that none is silently dropped.
 */
export class Fields {
  private readonly seen = new Set<string>();

  constructor(
    private readonly given: Readonly<Record<string, unknown>>,
    readonly refuse: Refuse,
  ) {}

  raw(name: string): unknown {
    this.seen.add(name);
    return Object.hasOwn(this.given, name) ? this.given[name] : undefined;
  }

  ignore(...names: readonly string[]): void {
    for (const name of names) this.seen.add(name);
  }

  text(name: string): Maybe<string> {
    return this.read(name, 'text of up to 256 characters, with no control characters', (value) =>
      typeof value === 'string' && TEXT.test(value) ? value : undefined,
    );
  }

  texts(name: string): Maybe<string[]> {
    return this.read(name, 'a list of names of up to 256 characters', (value) =>
      Array.isArray(value) && value.every((item) => typeof item === 'string' && TEXT.test(item))
        ? (value as string[])
        : undefined,
    );
  }

  choice<T extends string>(name: string, choices: readonly T[]): Maybe<T> {
    return this.read(name, `one of ${choices.join(', ')}`, (value) => choices.find((choice) => choice === value));
  }

  flag(name: string): Maybe<boolean> {
    return this.read(name, 'true or false', (value) =>
      typeof value === 'object' ? undefined : FLAGS.get(`${value as string}`.toLowerCase()),
    );
  }

  dollars(name: string): Maybe<number> {
    return this.read(name, 'a number of dollars, from 0', (value) =>
      toNumber(value) >= 0 ? Number(value) : undefined,
    );
  }

  count(name: string, max = Infinity): Maybe<number> {
    return this.read(name, `a whole number from 1${max === Infinity ? '' : ` to ${max}`}`, (value) => {
      const number = toNumber(value);
      return Number.isInteger(number) && number >= 1 && number <= max ? number : undefined;
    });
  }

  record(name: string): Maybe<Record<string, unknown>> {
    return this.read(name, 'an object', (value) => (isRecord(value) ? value : undefined));
  }

  /** Returns the fields of a nested object. */
  within(name: string, value: unknown): Fields {
    if (!isRecord(value)) this.refuse(name, 'must be an object');
    return new Fields(isRecord(value) ? value : {}, (inner, problem) => this.refuse(`${name}.${inner}`, problem));
  }

  /** Returns some of the fields under other names. `names` maps each new name to the field that it stands for. */
  renamed(names: Readonly<Record<string, string>>): Fields {
    const given = Object.fromEntries(Object.entries(names).map(([name, own]) => [name, this.raw(own)]));
    return new Fields(given, (name, problem) => this.refuse(names[name] ?? name, problem));
  }

  /** Returns the names of the fields that are not empty and have not been read. */
  unread(): string[] {
    return Object.keys(this.given).filter((name) => !this.seen.has(name) && !isEmpty(this.given[name]));
  }

  refuseUnread(): void {
    for (const name of this.unread()) this.refuse(name, 'is not supported by Sluice');
  }

  /** Rejects each of these fields that is not empty, because Sluice could not enforce it. */
  refuseAny(names: readonly string[]): void {
    for (const name of names) if (!isEmpty(this.raw(name))) this.refuse(name, 'cannot be enforced by Sluice');
  }

  private read<T>(name: string, expected: string, parse: (value: unknown) => T | undefined): Maybe<T> {
    const value = this.raw(name);
    if (value === undefined) return undefined;
    if (value === null || value === '') return null;
    const parsed = parse(value);
    if (parsed === undefined) this.refuse(name, `must be ${expected}`);
    return parsed;
  }
}

function toNumber(value: unknown): number {
  return typeof value === 'number' ? value : typeof value === 'string' && /^\d+(?:\.\d+)?$/.test(value) ? +value : NaN;
}
