import { formatPath, rawOf, type Report, type SecretFiles } from '@sluice/config';
import type { CatalogContext } from '../build-catalog';
import { inheritGuardrails } from '../guardrails/inherit-guardrails';
import { checkModelReferences, readModel, type ModelContext } from '../models/read-models';
import type { CatalogSnapshot, Drain, ModelConfig, ProviderConfig } from '../snapshot';
import { readStoredProvider } from './read-stored-provider';
import { StoredAccess } from './stored-access';
import { entryKey, type EntryKind, type EntryProblem, type MergedCatalog, type StoredEntry } from './stored-entry';

const DECLARED = 'the config declares this name too, and its entry is the one in use';

/**
 * Adds the stored entries to the declared catalog, through the file's validator. The file must be valid alone, so it
 * wins every clash, and an invalid stored entry is left out without affecting the others.
 */
export function mergeStored(
  declared: CatalogSnapshot,
  entries: readonly StoredEntry[],
  context: CatalogContext,
  files: SecretFiles,
): MergedCatalog {
  const problems = new Map<string, EntryProblem[]>();
  const reporter = (kind: EntryKind): Report => {
    return ([, name, ...path], text) => {
      const key = entryKey({ kind, name: name as string });
      problems.set(key, [...(problems.get(key) ?? []), { path, text }]);
    };
  };
  const of = (kind: EntryKind): StoredEntry[] => entries.filter((entry) => entry.kind === kind);
  const access = new StoredAccess(context.settings, context.environment, files);

  const providers = new Map<string, ProviderConfig | undefined>(declared.providers.map((one) => [one.name, one]));
  for (const entry of of('provider')) {
    const report = reporter('provider');
    if (providers.has(entry.name)) report(['providers', entry.name], DECLARED);
    else {
      const provider = readStoredProvider(entry, access, context, report);
      providers.set(entry.name, problems.has(entryKey(entry)) ? undefined : provider);
    }
  }
  const stored = readStoredModels(declared, of('model'), { ...context, providers, report: reporter('model') }).filter(
    ({ name, targets }) =>
      targets.length > 0 && (problems.get(entryKey({ kind: 'model', name })) ?? []).every(isMissingAlternative),
  );
  const catalog = {
    ...declared,
    providers: [...providers.values()].filter((provider) => provider !== undefined),
    models:
      stored.length === 0
        ? declared.models
        : inheritGuardrails([...declared.models, ...stored], context.settings.guardrails),
    drains: of('drain').map(({ fields }) => fields as unknown as Drain),
  };
  return { catalog, problems };
}

function readStoredModels(
  declared: CatalogSnapshot,
  entries: readonly StoredEntry[],
  context: ModelContext,
): ModelConfig[] {
  const taken = new Set(declared.models.flatMap(({ name, aliases }) => [name, ...aliases]));
  const models = entries.flatMap(({ name, fields }) => {
    if (!taken.has(name)) return readModel(name, rawOf(fields), context) ?? [];
    context.report(['models', name], DECLARED);
    return [];
  });
  for (const { name, targets } of models)
    if (targets.length === 0) context.report(['models', name, 'targets'], 'has no target that can be used');
  checkModelReferences(models, [...taken, ...entries.map(({ name }) => name)], context);
  return models;
}

/** A model that has lost one target or one fallback is still served by the rest. */
function isMissingAlternative({ path }: EntryProblem): boolean {
  return (path[0] === 'targets' && path[2] === 'provider') || String(path[0]).endsWith('fallbacks');
}

/** Returns an entry's problems as one text. */
export function describeProblems(problems: readonly EntryProblem[]): string {
  return problems
    .map(({ path, text }) => `${path.length === 0 ? '' : `${formatPath(path)}: `}${text.replace(/\.$/, '')}`)
    .join('; ');
}

/** Describes each entry that has a problem in `next` at a place where it had none in `old`. */
export function newProblems(old: MergedCatalog, next: MergedCatalog): string[] {
  return [...next.problems].flatMap(([key, problems]) => {
    const known = (old.problems.get(key) ?? []).map(({ path }) => formatPath(path));
    const added = problems.filter(({ path }) => !known.includes(formatPath(path)));
    return added.length === 0 ? [] : `${key} (${describeProblems(added)})`;
  });
}
