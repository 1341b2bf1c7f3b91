import { isDeepStrictEqual } from 'node:util';
import type { Fields } from '@sluice/catalog';
import { objectsOf } from '@sluice/dialects';
import type { CatalogDraft, Entry } from '@sluice/stored-catalog';
import type { Deployment } from '../config/model-list/deployment';
import { readableName } from '../config/model-list/provider-names';
import { replacing } from './changes';

/** Gives stored deployments their providers. It changes, shares and deletes only those that it created. */
export class StoredProviders {
  constructor(private readonly draft: CatalogDraft) {}

  /** Returns the name of a provider with these fields. `current` is the deployment's provider so far. */
  place(deployment: Deployment, fields: Fields, current?: Entry): string {
    const { draft } = this;
    const hasFields = (entry: Entry): boolean => isDeepStrictEqual(entry.fields, fields);
    if (current !== undefined && hasFields(current)) return current.name;
    const same = this.own().find((entry) => entry.unreadable === undefined && hasFields(entry));
    if (same !== undefined) return same.name;
    const isSameVendor = current?.annotations?.litellm === deployment.prefix;
    if (current !== undefined && isSameVendor && this.countTargets(current.name) === 1) {
      draft.update('provider', current.name, replacing(current, fields));
      return current.name;
    }
    const isTaken = (name: string): boolean =>
      draft.isDeclared('provider', name) || draft.find('provider', name) !== undefined;
    const name = readableName(deployment, isTaken);
    draft.create('provider', name, fields, { litellm: deployment.prefix });
    return name;
  }

  /** Returns true for a provider that was created for deployments, and has none left. */
  isAbandoned(name: string): boolean {
    return this.own().some((entry) => entry.name === name) && this.countTargets(name) === 0;
  }

  private own(): Entry[] {
    return this.draft
      .list('provider')
      .filter(
        ({ name, annotations }) => annotations?.litellm !== undefined && !this.draft.isDeclared('provider', name),
      );
  }

  private countTargets(name: string): number {
    const targets = this.draft.list('model').flatMap(({ fields }) => objectsOf(fields.targets));
    return targets.filter(({ provider }) => provider === name).length;
  }
}
