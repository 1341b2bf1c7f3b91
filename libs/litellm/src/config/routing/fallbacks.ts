import { safetyFieldNamed } from '@sluice/core';
import type { LostControl } from '../settings/controls';
import type { Group, Groups } from './groups';
import type { LitellmFile } from '../input/read-file';
import { isMapping, listOf, namesOf, textOf, unlessEmpty, type Mapping, type Value } from '../input/values';
import { storesModels } from '../stored-models';
import { VENDORS, withoutPrefix } from '../model-list/vendors';

type Table = ReadonlyMap<string, readonly string[]>;

const DEFAULT_MAX_FALLBACKS = 5;

const IF_STORED = {
  entry: 'A stored model of that name gets these fallbacks',
  fallback: "Only stored models can fall back to a stored model, so the file's models will not fall back to it",
};

/**
 * LiteLLM's three tables of fallbacks. Reading them splits each name that has an entry into a model group of its own.
 */
export class Fallbacks {
  /** The safety settings on fallback entries, which Sluice would not send. */
  readonly lostControls: LostControl[] = [];
  private readonly ordinary: Table;
  private readonly context: Table;
  private readonly content: Table;
  private readonly maxFallbacks: number;

  constructor(
    private readonly groups: Pick<Groups, 'find' | 'own'>,
    private readonly file: LitellmFile,
  ) {
    this.maxFallbacks =
      file.router.number('max_fallbacks') ?? file.litellm.number('max_fallbacks') ?? DEFAULT_MAX_FALLBACKS;
    const [where, defaults] = this.setting('default_fallbacks');
    this.ordinary = new Map([['*', this.served(namesOf(defaults), where)], ...this.read('fallbacks')]);
    this.context = this.read('context_window_fallbacks');
    this.content = this.read('content_policy_fallbacks');
  }

  /**
   * Returns a model's three lists of fallbacks. A kind of failure that has no table of its own uses the ordinary
   * fallbacks.
   */
  of(group: Group): Mapping {
    const list = (table: Table): readonly string[] | undefined => {
      const names = [group.name, ...group.aliases.filter((alias) => !table.has(alias))];
      const bare = names.map(withoutPrefix).find((name) => table.has(name));
      const prefixed = [...table.keys()].find((key) => withoutPrefix(key) === group.name);
      const found = [group.name, bare, prefixed, ...group.origins, '*'].find((name) => table.has(name ?? ''));
      const others = table.get(found ?? '')?.filter((name) => name !== group.name && !group.aliases.includes(name));
      return others && unlessEmpty(others.slice(0, this.maxFallbacks));
    };
    return {
      fallbacks: list(this.ordinary),
      context_overflow_fallbacks: list(this.context.size > 0 ? this.context : this.ordinary),
      content_filter_fallbacks: list(this.content.size > 0 ? this.content : this.ordinary),
    };
  }

  private setting(key: string): [string, Value | undefined] {
    const { router, litellm, notices } = this.file;
    const [first, second] = [router.take(key), litellm.take(key)];
    if (first !== undefined && second !== undefined) notices.notApplied(litellm.at(key), `${router.at(key)} is set`);
    return first === undefined ? [litellm.at(key), second] : [router.at(key), first];
  }

  private read(key: string): Table {
    const [where, given] = this.setting(key);
    const table = new Map<string, readonly string[]>();
    const plain = listOf(given).flatMap((item) => textOf(item) ?? []);
    if (plain.length > 0) table.set('*', this.served(plain, where));
    for (const [spelt, targets] of listOf(given).flatMap((item) => (isMapping(item) ? Object.entries(item) : []))) {
      const name = spelt.trim();
      const names = listOf(targets).map((target) => (isMapping(target) ? this.modelOf(target, where) : target));
      if (name !== '*' && !this.splitGroup(name)) this.unserved(`${where}: ${name}`, 'entry');
      else if (!table.has(name)) table.set(name, this.served(namesOf(names), where));
    }
    return table;
  }

  private modelOf({ model, ...overrides }: Mapping, where: string): Value {
    for (const key of Object.keys(overrides)) {
      const location = `${where}: ${textOf(model)}: ${key}`;
      if (safetyFieldNamed(key) || key === 'guardrails') this.lostControls.push([key, location]);
      else this.file.notices.notApplied(location, 'a fallback in the file is only a name');
    }
    return model ?? null;
  }

  /** Splits the name into a model group of its own, and returns true if any request could use the entry. */
  private splitGroup(name: string): boolean {
    const { groups } = this;
    const spellings = [name, withoutPrefix(name), ...[...VENDORS.keys()].map((prefix) => `${prefix}/${name}`)];
    const isServed = (other: string): boolean => {
      const found = groups.find(other)?.name;
      // A catch-all wildcard serves every spelling, and most of them need no group because nobody uses them.
      return other === name || found === other || (found?.startsWith(`${other.split('/', 1)[0]}/`) ?? false);
    };
    return spellings.filter(isServed).filter((other) => groups.own(other)).length > 0;
  }

  private served(names: readonly string[], where: string): string[] {
    const isServed = (name: string): boolean => !name.includes('*') && this.groups.find(name) !== undefined;
    for (const name of names.filter((other) => !isServed(other))) this.unserved(`${where}: ${name}`, 'fallback');
    return [...new Set(names.filter(isServed))];
  }

  private unserved(subject: string, role: keyof typeof IF_STORED): void {
    if (storesModels(this.file)) this.file.notices.add(subject, `the file has no such model. ${IF_STORED[role]}`);
    else this.file.notices.notApplied(subject, 'nothing serves it');
  }
}
