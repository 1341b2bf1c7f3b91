import { invalidRequest, unsupportedByTarget, type GatewayError } from '@sluice/core';
import { isCount, isObject, type JsonObject } from './json-value';
import { RawJson } from './raw-json';
import { SourceText, isText, type LazyText } from './source-text';

/**
 * An object in a parsed request. The readers treat `null` as absent, and their errors give the path of the invalid
 * field.
 */
export class Input {
  constructor(
    readonly value: JsonObject,
    private readonly location?: { readonly parent: Input; readonly name: string; readonly index?: number },
  ) {}

  has(name: string): boolean {
    return this.value[name] != null;
  }

  string(name: string): string | undefined {
    return this.read(name, 'a string', (value) => typeof value === 'string');
  }

  requiredString(name: string): string {
    return this.string(name) ?? this.missing(name);
  }

  /** Reads a string of a conversation, which is not decoded if the parser has left it as a `SourceText`. */
  requiredText(name: string): LazyText {
    const value = this.value[name];
    return isText(value) ? value : this.requiredString(name);
  }

  number(name: string): number | undefined {
    return this.read(name, 'a number', (value): value is number => Number.isFinite(value));
  }

  count(name: string): number | undefined {
    return this.read(name, 'a whole number that is not negative', isCount);
  }

  boolean(name: string): boolean | undefined {
    return this.read(name, 'true or false', (value) => typeof value === 'boolean');
  }

  oneOf<const T extends string>(name: string, choices: readonly T[]): T | undefined {
    return this.read(name, `one of ${choices.join(', ')}`, (value): value is T => choices.includes(value as T));
  }

  /** Reads a list of strings. A single string counts as a list of one. */
  strings(name: string): string[] {
    const value = this.value[name] ?? [];
    const list: unknown[] = Array.isArray(value) ? value : [value];
    if (list.every((item) => typeof item === 'string')) return list;
    throw this.wrong(name, 'a string or a list of strings');
  }

  object(name: string): Input | undefined {
    const value = this.read(name, 'an object', isObject);
    return value && new Input(value, { parent: this, name });
  }

  requiredObject(name: string): Input {
    return this.object(name) ?? this.missing(name);
  }

  /** Reads an object that is kept as JSON text. */
  raw(name: string): RawJson | undefined {
    const value = this.read(name, 'an object', isObject);
    return value && RawJson.of(value);
  }

  /** Reads a list of content parts, from a field that may also be a string. */
  parts(name: string): Input[] {
    return this.list(name, 'a string or a list');
  }

  list(name: string, expected = 'a list'): Input[] {
    const items = this.read(name, expected, (value): value is unknown[] => Array.isArray(value)) ?? [];
    return items.map((item, index) => {
      if (!isObject(item)) throw this.wrong(`${name}[${index}]`, 'an object');
      return new Input(item, { parent: this, name, index });
    });
  }

  /** Returns the names of the fields that have a value and are not in `known`. */
  others(known: ReadonlySet<string>): string[] {
    return Object.keys(this.value).filter((name) => !known.has(name) && this.has(name));
  }

  missing(name: string): never {
    const path = this.path(name);
    throw invalidRequest('missing_field', `The field "${path}" is required.`, path);
  }

  wrong(name: string, expected: string): GatewayError {
    const path = this.path(name);
    return invalidRequest('invalid_type', `"${path}" must be ${expected}.`, path);
  }

  /**
   * Returns the error for a field that other dialects lack, and that cannot be omitted without changing the request's
   * meaning.
   */
  untranslatable(name: string): GatewayError {
    const value = this.value[name];
    const shown = name === 'type' && typeof value === 'string' ? ` (${value.slice(0, 64)})` : '';
    const path = this.path(name);
    return unsupportedByTarget(`"${path}"${shown}, which cannot be translated`, path);
  }

  private read<T>(name: string, expected: string, accepts: (value: unknown) => value is T): T | undefined {
    const given = this.value[name];
    if (given === undefined || given === null) return undefined;
    const value = given instanceof SourceText ? given.toString() : given;
    if (accepts(value)) return value;
    throw this.wrong(name, expected);
  }

  private path(name: string): string {
    if (this.location === undefined) return name;
    const { parent, name: own, index } = this.location;
    return `${parent.path(own)}${index === undefined ? '' : `[${index}]`}.${name}`;
  }
}
