import type { Fields } from '@sluice/catalog';
import { conflict, invalidRequest, notFound } from '@sluice/core';
import { textOf } from '@sluice/dialects';
import type { CatalogDraft, Entry } from '@sluice/stored-catalog';
import { namesOf, type Value } from '../config/input/values';
import { BARE_NAMES } from '../config/model-list/vendors';
import { readLitellmSection } from '../deployments/section';
import { compact } from '../stored-json';
import { withChanges } from './changes';
import { checkDestination, paramsOf } from './connection-params';
import { recordOf, slotsOf, spellingOf, type DeploymentRecord, type Slot } from './records';
import { StoredGroups } from './stored-groups';
import { StoredProviders } from './stored-providers';
import { unusable, type Spec, type Translated, type Translator } from './translator';

export interface Found {
  readonly model: Entry;
  readonly slot: Slot;
}

export interface Saved {
  /** The settings that the deployment has, and that have no effect. */
  readonly lost: readonly string[];
  /** Everything that the admin should know, including `lost`. */
  readonly warnings: readonly string[];
}

type Origin = Pick<DeploymentRecord, 'created' | 'imported'>;

/** Adds, changes and deletes LiteLLM's deployments in a draft of the stored catalog. `finish` must be called last. */
export class StoredDeployments {
  readonly groups: StoredGroups;
  private readonly providers: StoredProviders;
  private readonly leftProviders = new Set<string>();
  private readonly declaredIds: ReadonlySet<unknown>;

  constructor(
    private readonly draft: CatalogDraft,
    private readonly translator: Translator,
  ) {
    this.groups = new StoredGroups(draft, translator);
    this.providers = new StoredProviders(draft);
    this.declaredIds = new Set(readLitellmSection(translator.loaded.config).deployments.map(({ id }) => id));
  }

  find(id: string): Found | undefined {
    for (const model of this.draft.list('model')) {
      const { deployments } = recordOf(model.annotations);
      // Pairing is skipped where it cannot succeed, since an import looks up every id. A default id is a digest.
      if (id.length !== 64 && !deployments.some((record) => record.id === id)) continue;
      const slot = slotsOf(model).find((other) => other.id === id);
      if (slot !== undefined) return { model, slot };
    }
    return undefined;
  }

  get(id: string): Found {
    const found = this.find(id);
    if (found !== undefined) return found;
    if (!this.declaredIds.has(id)) throw notFound('deployment', id);
    throw invalidRequest(
      'declared_in_config',
      `The deployment "${id}" is in the config, and can be changed only there.`,
    );
  }

  add(spec: Spec, origin: Origin): Saved {
    if (this.declaredIds.has(spec.id) || this.find(spec.id) !== undefined)
      throw conflict('deployment_exists', `A deployment with the id "${spec.id}" exists already.`);
    const next = this.translator.translate(spec);
    this.translator.checkProvider(next.provider, spec.params);
    return this.save(spec, next, next.provider, origin);
  }

  /** Merges `patch` into a deployment, one parameter at a time, as LiteLLM does. */
  update(found: Found, patch: Partial<Spec>): Saved {
    const { translator } = this;
    const { record, provider } = this.editable(found);
    const { name } = found.model;
    const params = { ...record.params, model: spellingOf(name, found.slot.target, record) };
    const spec = {
      id: record.id,
      name: patch.name ?? name,
      params: { ...params, ...patch.params },
      info: { ...record.info, ...patch.info },
    };
    const inherited = (given?: Fields): ReturnType<typeof paramsOf> =>
      paramsOf(provider.fields, translator.environment, given);
    const old = translator.translate({ ...record, name, params }, inherited());
    const next = translator.translate(spec, inherited(patch.params));
    const fields = withChanges(provider.fields, old.provider, next.provider);
    checkDestination(provider.fields, fields, patch.params ?? {});
    translator.checkProvider(fields, { ...inherited(), ...patch.params });
    const origin = { created: record.created, imported: record.imported && { ...record.imported, isEdited: true } };
    const { lost, warnings } = this.save(spec, next, fields, origin, found);
    return { lost: lost.filter((line) => !old.notices.lost.includes(line.replace(spec.name, name))), warnings };
  }

  /** Gives a deployment all of `spec`, except for its connection if `keepsProvider` is true. */
  replace(found: Found, spec: Spec, origin: Origin, keepsProvider: boolean): Saved {
    const { provider } = this.editable(found);
    const next = this.translator.translate(spec);
    const fields = keepsProvider ? provider.fields : next.provider;
    this.translator.checkProvider(fields, spec.params);
    return this.save(spec, next, fields, origin, found);
  }

  delete({ model, slot }: Found): void {
    const slots = slotsOf(model);
    slots.splice(
      slots.findIndex(({ id }) => id === slot.id),
      1,
    );
    this.groups.write(model.name, slots);
    this.leftProviders.add(textOf(slot.target.provider));
  }

  /** Updates aliases and fallbacks, and returns the providers that have lost their last deployment. */
  finish(): string[] {
    this.groups.link();
    return [...this.leftProviders].filter((name) => this.providers.isAbandoned(name));
  }

  private editable({ slot: { id, record, target } }: Found): { record: DeploymentRecord; provider: Entry } {
    const provider = this.draft.find('provider', textOf(target.provider));
    if (record !== undefined && provider !== undefined) return { record, provider };
    throw invalidRequest(
      'invalid_value',
      `The deployment "${id}" was set up through Sluice's admin API, and can be changed only there.`,
    );
  }

  private save(spec: Spec, next: Translated, fields: Fields, origin: Origin, found?: Found): Saved {
    const { id, name, info } = spec;
    if (this.draft.isDeclared('model', name))
      throw conflict(
        'model_exists',
        `The config declares the model "${name}", and a model cannot have deployments in both the config and the database.`,
      );
    const owner = this.draft.find('model', name) === undefined ? this.groups.lookup().exact(name) : undefined;
    if (owner !== undefined) throw unusable(`its model_name is an alias of "${owner}"`);
    const current = found && this.draft.find('provider', textOf(found.slot.target.provider));
    const provider = this.providers.place(next.deployment, fields, current);
    const dropped = { connection: undefined, budget: undefined, info: undefined, lostControls: undefined };
    const translated = compact({ ...next.deployment, ...dropped }) as unknown as DeploymentRecord['translated'];
    const written = found?.slot.record?.written ?? {};
    const record = { id, params: next.ownParams, info, translated, written, ...origin };
    const slot = { id, target: { ...found?.slot.target, model: translated.model }, record, provider };
    if (found !== undefined && found.model.name !== name) this.delete(found);
    const model = this.draft.find('model', name);
    const slots = model === undefined ? [] : slotsOf(model);
    const at = slots.findIndex((other) => other.id === id);
    // Guardrails that were added in Sluice follow a deployment to its new name.
    const seed = compact({ guardrails: found?.model.fields.guardrails });
    const kept = namesOf((model?.fields ?? seed).guardrails as Value);
    const missing = namesOf(seed.guardrails as Value).find((guardrail) => !kept.includes(guardrail));
    if (missing !== undefined) throw unusable(`"${name}" lacks its guardrail "${missing}"`);
    const ofGroup = this.groups.write(name, at === -1 ? [...slots, slot] : slots.with(at, slot), seed);
    const warnings = [...next.notices.lines, ...ofGroup, ...this.limitations(next)];
    if (current !== undefined && current.name !== provider) {
      this.leftProviders.add(current.name);
      warnings.push(
        `${name}: its provider is now "${provider}", which budgets and drains of "${current.name}" do not cover.`,
      );
    }
    return { lost: next.notices.lost, warnings };
  }

  private limitations({ deployment: { name, timeout = 0 } }: Translated): string[] {
    const prefix = name.split('/', 1)[0] as string;
    const lines = [];
    if (name.includes('*') && BARE_NAMES.has(prefix))
      lines.push(`${name}: a stored wildcard serves only names that have the prefix ${prefix}/.`);
    if (timeout * 1000 > this.translator.loaded.config.settings.requestTimeout)
      lines.push(`${name}.timeout: SLUICE_REQUEST_TIMEOUT is shorter, and ends a request first.`);
    return lines;
  }
}
