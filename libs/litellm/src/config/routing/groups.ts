import { ModelPattern, PatternIndex } from '@sluice/core';
import { groupBy } from '../../group-by';
import { narrowed, type Deployment } from '../model-list/deployment';
import type { LitellmFile } from '../input/read-file';
import { Section } from '../input/section';
import { isMapping, textOf } from '../input/values';
import { storesModels } from '../stored-models';
import { BARE_NAMES, inferPrefix } from '../model-list/vendors';

/** A LiteLLM model group, which becomes one Sluice model. */
export interface Group {
  readonly name: string;
  readonly deployments: readonly Deployment[];
  readonly aliases: string[];
  readonly unlisted: string[];
  /** The names of the groups that this one was split from. A policy that allows one of them also allows this group. */
  readonly origins: readonly string[];
}

/** The model groups, covering every model name that LiteLLM would accept. */
export class Groups {
  private readonly byName = new Map<string, Group>();
  private readonly aliases = new Map<string, Group>();
  private readonly patterns = new PatternIndex<string>();

  constructor(deployments: readonly Deployment[], file: LitellmFile) {
    for (const [name, members] of groupBy(deployments, (deployment) => deployment.name))
      this.add(name, members, [], true);
    this.addBareNames(file);
    for (const deployment of deployments.filter(({ hasOwnId, name }) => hasOwnId && !name.includes('*')))
      if (!this.isExact(deployment.id)) this.add(deployment.id, [deployment], [], false);
    this.addAliases(file);
    this.addUpstreamNames();
  }

  get all(): Group[] {
    return [...this.byName.values()];
  }

  /** Returns the group that a request for `name` reaches. */
  find(name: string): Group | undefined {
    return this.byName.get(name) ?? this.aliases.get(name) ?? this.wildcardFor(name);
  }

  /** Returns a group for `name` alone, splitting it from its wildcard or from the group that it is an alias of. */
  own(name: string): Group | undefined {
    const found = this.find(name);
    if (found === undefined || found.name === name) return found;
    const isAlias = this.aliases.delete(name);
    const isListed = isAlias && !found.unlisted.includes(name);
    for (const names of [found.aliases, found.unlisted]) if (names.includes(name)) names.splice(names.indexOf(name), 1);
    return this.copy(found, name, isAlias ? [] : (new ModelPattern(found.name).match(name) as string[]), isListed);
  }

  private get wildcards(): Group[] {
    return this.all.filter(({ name }) => name.includes('*'));
  }

  private isExact(name: string): boolean {
    return this.byName.has(name) || this.aliases.has(name);
  }

  private wildcardFor(name: string): Group | undefined {
    const found = this.patterns.find(name);
    return found && this.byName.get(found.value);
  }

  private add(name: string, deployments: readonly Deployment[], origins: readonly string[], isListed: boolean): Group {
    const group = { name, deployments, aliases: [], unlisted: isListed ? [] : [name], origins };
    if (name.includes('*')) this.patterns.add(new ModelPattern(name), name);
    this.byName.set(name, group);
    return group;
  }

  private copy(from: Group, name: string, captures: readonly string[], isListed: boolean): Group {
    const deployments = from.deployments.map((deployment) => narrowed(deployment, name, captures));
    return this.add(name, deployments, [...from.origins, from.name], isListed);
  }

  /**
   * Adds names without a prefix. LiteLLM retries an unmatched name with its provider's prefix, so `openai/*` serves
   * `gpt-4o`.
   */
  private addBareNames({ notices }: LitellmFile): void {
    const copies = [...BARE_NAMES].flatMap(([prefix, usual]) => {
      const rests = this.all.flatMap(({ name }) =>
        name.startsWith(`${prefix}/`) && name.includes('*') ? name.slice(prefix.length + 1) : [],
      );
      const narrower = rests.filter((rest) => inferPrefix(rest) === prefix);
      // No unprefixed pattern can map to such a wildcard, so a wider wildcard would serve its models instead.
      const odd = rests.find((rest) => !narrower.includes(rest) && !/^[^*]*\*$/.test(rest));
      if (odd !== undefined)
        notices.add(`${prefix}/${odd}`, `beside this wildcard, names need their prefix ${prefix}/`);
      return (odd === undefined ? [...new Set([...narrower, ...usual])] : []).flatMap((name) => {
        const group = this.wildcardFor(`${prefix}/${name}`);
        const captures =
          group?.name.startsWith(`${prefix}/`) && new ModelPattern(group.name).match(`${prefix}/${name}`);
        return group && captures && this.find(name) === undefined ? { group, name, captures } : [];
      });
    });
    for (const { group, name, captures } of copies) this.copy(group, name, captures, false);
  }

  private addAliases(file: LitellmFile): void {
    const { notices } = file;
    for (const { alias, target, isHidden, where } of readAliases(file)) {
      const group = alias.includes('*') || target.includes('*') ? undefined : this.own(target);
      if (group === undefined && storesModels(file))
        notices.add(where, `the file has no model "${target}". A stored model of that name gets this alias`);
      else if (group === undefined) notices.notApplied(where, `no deployment serves "${target}" under that one name`);
      // An alias hides a group of the same name.
      else if (this.byName.has(alias)) this.copy(group, alias, [], !isHidden);
      else this.alias(alias, group, !isHidden);
    }
  }

  /** Adds each deployment's `model` as an alias, because LiteLLM accepts that name if its file has no wildcard. */
  private addUpstreamNames(): void {
    if (this.wildcards.length > 0) return;
    for (const group of this.all) {
      const [spelling = '', ...others] = new Set(group.deployments.map((deployment) => deployment.spelling));
      if (others.length === 0 && !this.isExact(spelling)) this.alias(spelling, group, false);
    }
  }

  private alias(name: string, group: Group, isListed: boolean): void {
    this.aliases.set(name, group);
    group.aliases.push(name);
    if (!isListed) group.unlisted.push(name);
  }
}

/** Returns the entries of `model_group_alias`, each of which is a model's name or a mapping with `model` and `hidden`. */
export function readAliases({
  router,
  notices,
}: LitellmFile): { alias: string; target: string; isHidden: boolean; where: string }[] {
  const given = router.take('model_group_alias');
  if (given !== undefined && !isMapping(given))
    notices.notApplied(router.at('model_group_alias'), 'it is not a mapping');
  return Object.entries(isMapping(given) ? given : {}).map(([alias, value]) => {
    const where = `${router.at('model_group_alias')}.${alias}`;
    const form = new Section(where, isMapping(value) ? value : { model: textOf(value) }, notices);
    return { alias: alias.trim(), target: form.string('model') ?? '', isHidden: form.flag('hidden') ?? false, where };
  });
}
