import { isDeepStrictEqual } from 'node:util';
import type { Fields } from '@sluice/catalog';
import { ModelPattern, PatternIndex } from '@sluice/core';
import type { CatalogDraft } from '@sluice/stored-catalog';
import { namesOf, unlessEmpty, type Value } from '../config/input/values';
import type { Deployment } from '../config/model-list/deployment';
import { Fallbacks } from '../config/routing/fallbacks';
import { readAliases, type Group, type Groups } from '../config/routing/groups';
import { Routing } from '../config/routing/routing';
import { Caching } from '../config/settings/caching';
import { compact } from '../stored-json';
import { replacing, withChanges } from './changes';
import { recordOf, type DeploymentRecord, type ModelRecord, type Slot } from './records';
import { refusing, type Translator } from './translator';

/** A target to write. `provider` is set if the deployment has just been placed there. */
export type NewSlot = Slot & { readonly provider?: string };

/** Writes the stored model for each `model_name`, with the fields that the file's translation gives a model group. */
export class StoredGroups {
  constructor(
    private readonly draft: CatalogDraft,
    private readonly translator: Translator,
  ) {}

  /** Gives a model these targets, or deletes it if there are none. A new model starts with `seed`. Returns warnings. */
  write(name: string, slots: readonly NewSlot[], seed: Fields = {}): string[] {
    const old = this.draft.find('model', name);
    if (slots.length === 0) return (this.draft.delete('model', name), []);
    const own = slots.filter(({ record }) => record !== undefined);
    const members = own.map(({ record, provider }) => {
      const { translated, written } = record as DeploymentRecord;
      return { ...translated, name, connection: { name: provider ?? written.provider } } as Deployment;
    });
    const group = groupOf(name, members);
    const file = this.translator.file();
    const [routing, caching] = refusing(() => [new Routing(file), new Caching(file, this.lookup())] as const);
    const ofSettings = file.notices.lines;
    const { targets: generated = [], ...written } = compact<Fields>({
      ...(members.length > 0 && refusing(() => routing.of(group))),
      groups: unlessEmpty([...new Set(members.flatMap(({ accessGroups }) => accessGroups))]),
      cache: caching.of(group),
    });
    const generatedFor = (slot: Slot): Fields => (generated as Fields[])[own.indexOf(slot)] as Fields;
    const before = recordOf(old?.annotations);
    const current = old?.fields ?? seed;
    // A strategy that was chosen through Sluice's own API outranks the file's.
    const chosen = current.strategy === before.written?.strategy ? {} : { strategy: current.strategy };
    const fields = {
      ...withChanges(current, before.written ?? {}, written),
      ...compact(chosen),
      targets: slots.map((slot) =>
        slot.record === undefined
          ? slot.target
          : {
              ...withChanges(slot.target, slot.record.written, generatedFor(slot)),
              ...compact({ provider: slot.provider }),
            },
      ),
    };
    const deployments = own.map((slot) => ({ ...slot.record, written: generatedFor(slot) }));
    const annotations = compact({ ...old?.annotations, litellm: { ...before, written, deployments } });
    if (old === undefined) this.draft.create('model', name, fields, annotations);
    else this.draft.update('model', name, replacing(old, fields), { annotations });
    return file.notices.lines.filter((line) => !ofSettings.includes(line));
  }

  /** Gives each model of deployments the file's aliases and fallbacks, as far as the models that they name exist. */
  link(): void {
    const file = this.translator.file();
    const lookup = this.lookup();
    const fallbacks = new Fallbacks(lookup, file);
    const aliases = readAliases(file);
    for (const entry of this.draft.list('model')) {
      const { name, fields, annotations } = entry;
      const record = recordOf(annotations);
      if (record.deployments.length === 0 || this.draft.isDeclared('model', name)) continue;
      const isFree = (alias: string): boolean => (lookup.exact(alias) ?? name) === name && alias !== name;
      const own = aliases.filter(
        ({ alias, target }) => target === name && !`${alias}${name}`.includes('*') && isFree(alias),
      );
      const names = own.map(({ alias }) => alias);
      const links = compact({
        aliases: unlessEmpty(names),
        unlisted: unlessEmpty(own.flatMap(({ alias, isHidden }) => (isHidden ? alias : []))),
        ...fallbacks.of({ ...groupOf(name, []), aliases: names }),
      });
      if (isDeepStrictEqual(links, record.links ?? {})) continue;
      this.draft.update('model', name, replacing(entry, withChanges(fields, record.links ?? {}, links)), {
        annotations: { ...annotations, litellm: { ...record, links } satisfies ModelRecord },
      });
    }
  }

  /** Finds the declared or stored model that serves a name. `exact` leaves out wildcards. */
  lookup(): Pick<Groups, 'find' | 'own'> & { exact: (name: string) => string | undefined } {
    const stored = this.draft
      .list('model')
      .map(({ name, fields }) => ({ name, aliases: namesOf(fields.aliases as Value) }));
    const owners = new Map<string, string>();
    const patterns = new PatternIndex<string>();
    for (const { name, aliases } of [...stored, ...this.translator.loaded.catalog.models])
      for (const known of [...aliases, name]) owners.set(known, name);
    for (const [known, name] of owners) if (known.includes('*')) patterns.add(new ModelPattern(known), name);
    const find = (name: string): Group | undefined => {
      const found = owners.get(name) ?? patterns.find(name)?.value;
      return found === undefined ? undefined : groupOf(found, []);
    };
    return { find, own: find, exact: (name) => owners.get(name) };
  }
}

function groupOf(name: string, deployments: readonly Deployment[]): Group {
  return { name, deployments, aliases: [], unlisted: [], origins: [] };
}
