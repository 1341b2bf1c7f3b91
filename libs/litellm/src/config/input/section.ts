import { ConfigError } from '@sluice/config';
import type { Notices } from '../notices';
import { Reference, isMapping, textOf, type Mapping, type Text, type Value } from './values';

const YES = /^(?:true|yes|on|1)$/i;
const NO = /^(?:false|no|off|0)$/i;

/** One mapping of LiteLLM's settings. The keys that are read are tracked, so that no setting is silently ignored. */
export class Section {
  private readonly values = new Map<string, Value>();
  private readonly spellings = new Map<string, string>();
  private readonly read = new Set<string>();

  constructor(
    /** The mapping's location, such as `router_settings`. Empty at the top level. */
    readonly path: string,
    given: Value | undefined,
    private readonly notices: Notices,
  ) {
    if (given !== null && given !== undefined && !isMapping(given))
      throw new ConfigError([`${path || 'the file'}: expected a mapping`]);
    for (const [key, value] of Object.entries(given ?? {})) {
      const name = key.trim().toLowerCase();
      if (value !== undefined && value !== null) this.values.set(name, value);
      this.spellings.set(name, key.trim());
    }
  }

  /** The keys that have been asked for, whether or not the file has them. */
  get known(): string[] {
    return [...this.read];
  }

  get unread(): [string, Value][] {
    return [...this.values].filter(([key]) => !this.read.has(key));
  }

  get all(): Mapping {
    return Object.fromEntries(this.values);
  }

  /** Returns a key as the file spells it, because the names of a provider's fields are case-sensitive. */
  spelling(key: string): string {
    return this.spellings.get(key) ?? key;
  }

  at(key: string): string {
    return this.path === '' ? key : `${this.path}.${key}`;
  }

  /** Returns a value without marking it as read. */
  peek(key: string): Value | undefined {
    return this.values.get(key);
  }

  take(key: string): Value | undefined {
    this.read.add(key);
    return this.values.get(key);
  }

  /** Copies each value of `others` that this section lacks. */
  inherit(others: Section): void {
    for (const [key, value] of others.values) {
      if (this.values.has(key)) continue;
      this.values.set(key, value);
      this.spellings.set(key, others.spelling(key));
    }
  }

  section(key: string): Section {
    return new Section(this.at(key), this.take(key), this.notices);
  }

  /** Returns a text value. A reference stays a reference, whether or not its variable is set. */
  text(key: string): Text | undefined {
    const value = this.take(key);
    return value instanceof Reference ? value : this.scalar(key, 'text', (text) => text);
  }

  string(key: string): string | undefined {
    return this.scalar(key, 'text', (text) => text);
  }

  number(key: string): number | undefined {
    return this.scalar(key, 'a number that is not negative', (text) =>
      Number(text) >= 0 && Number.isFinite(Number(text)) ? Number(text) : undefined,
    );
  }

  flag(key: string): boolean | undefined {
    return this.scalar(key, 'true or false', (text) => YES.test(text) || (NO.test(text) ? false : undefined));
  }

  private scalar<T>(key: string, expected: string, convert: (text: string) => T | undefined): T | undefined {
    const value = this.take(key);
    if (value === undefined || (typeof value === 'string' && value.trim() === '')) return undefined;
    if (value instanceof Reference && value.value === undefined)
      return void this.notices.notApplied(this.at(key), `the variable ${value.variables.join(', ')} is not set`);
    const text = textOf(value);
    const converted = text === undefined ? undefined : convert(text);
    if (converted === undefined) throw new ConfigError([`${this.at(key)}: expected ${expected}`]);
    return converted;
  }
}

/** Returns true if a setting enables anything. `false`, an empty list and an unset variable do not. */
export function isOn(value: Value | undefined): boolean {
  if (typeof value === 'object' && value !== null && !(value instanceof Reference))
    return Object.keys(value).length > 0;
  return !NO.test(textOf(value) ?? 'no');
}
