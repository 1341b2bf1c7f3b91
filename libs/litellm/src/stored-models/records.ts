import { hash } from 'node:crypto';
import type { Fields } from '@sluice/catalog';
import { objectOf, objectsOf, textOf, type JsonObject } from '@sluice/dialects';
import type { Entry } from '@sluice/stored-catalog';
import type { Deployment } from '../config/model-list/deployment';

/** What the import knew of a row. The digests are of encrypted values. */
export interface ImportMark {
  readonly source: string;
  readonly row: string;
  readonly connection: string;
  /** True once LiteLLM's routes have changed the deployment in Sluice. */
  readonly isEdited?: boolean;
}

/** What a stored model's annotations say of one deployment. Its connection settings are only in its provider. */
export interface DeploymentRecord {
  readonly id: string;
  readonly params: Fields;
  readonly info: Fields;
  readonly translated: Omit<Deployment, 'connection' | 'budget' | 'info' | 'lostControls'>;
  /** The target as it was last generated. Where the stored target differs, someone has edited it. */
  readonly written: Fields;
  readonly created: { readonly at: string; readonly by: string };
  readonly imported?: ImportMark;
}

export interface ModelRecord {
  readonly deployments: readonly DeploymentRecord[];
  /** The model's routing fields as they were last generated. `links` is the same for its aliases and fallbacks. */
  readonly written?: Fields;
  readonly links?: Fields;
}

/** One target of a stored model. It has no record if it was added through Sluice's own API. */
export interface Slot {
  readonly id: string;
  readonly target: Fields;
  readonly record?: DeploymentRecord;
}

export function recordOf(annotations: Fields | undefined): ModelRecord {
  return (annotations?.litellm as ModelRecord | undefined) ?? { deployments: [] };
}

export function defaultId(model: string, provider: string, target: string): string {
  return hash('sha256', JSON.stringify([model, provider, target]));
}

/** Pairs a model's targets with its records. An edit may have reordered them, or changed a provider or a model. */
export function slotsOf({ name, fields, annotations }: Entry): Slot[] {
  const targets = objectsOf(fields.targets);
  const free = new Set(recordOf(annotations).deployments);
  const records: (DeploymentRecord | undefined)[] = [];
  for (const keys of [undefined, ['provider', 'model'], ['provider'], ['model']]) {
    for (const [i, given] of targets.entries()) {
      const target: Fields = { model: name, ...given };
      records[i] ??= [...free].find(({ written }) =>
        (keys ?? Object.keys({ ...written, ...target })).every(
          (key) => JSON.stringify(written[key]) === JSON.stringify(target[key]),
        ),
      );
      free.delete(records[i] as DeploymentRecord);
    }
  }
  return targets.map((target, i) => {
    const record = records[i];
    return { target, record, id: record?.id ?? defaultId(name, textOf(target.provider), textOf(target.model) || name) };
  });
}

/** Returns a deployment's `litellm_params.model`, which follows an edit of its target. */
export function spellingOf(name: string, target: Fields, { translated }: DeploymentRecord): string {
  const model = textOf(target.model) || name;
  return model === translated.model ? translated.spelling : `${translated.prefix}/${model}`;
}

/** Describes a target as the `deployments` of `x-litellm` do. */
export function described(name: string, { id, target, record }: Slot): JsonObject {
  const place = { id, model_name: name, provider: target.provider, target: target.model ?? name };
  if (record === undefined) return place;
  const { shares, prefix, mode } = record.translated;
  return {
    ...place,
    params: { model: spellingOf(name, target, record), ...shares },
    info: {
      ...{ litellm_provider: prefix, mode, created_at: record.created.at, created_by: record.created.by },
      ...objectOf(record.info),
    },
  };
}
