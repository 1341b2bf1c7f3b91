import type { Imported } from '../accounts/facts';
import { digest } from '../stored-json';
import type { AnySettings, Wanted } from './wanted';

type Values = Readonly<Record<string, unknown>>;

export interface Merged {
  readonly settings: AnySettings;
  /** The fields that were changed on both sides. Sluice's values are kept. */
  readonly conflicts: readonly string[];
}

/** Takes each field from LiteLLM unless it has been changed in Sluice since the last import. */
export function merge(
  current: AnySettings,
  wanted: Wanted,
  origin: Pick<Imported, 'source' | 'token' | 'teams'>,
): Merged {
  const { litellm: { imported, ...facts } = {}, ...own } = current;
  const conflicts: string[] = [];
  const settings = mergeFields(own, wanted.settings, imported?.settings ?? {}, conflicts);
  const litellm = {
    ...mergeFields(facts, wanted.facts as Values, imported?.facts ?? {}, conflicts),
    imported: {
      ...origin,
      settings: digests(wanted.settings),
      facts: digests(wanted.facts),
      reasons: imported?.reasons ?? [],
    },
  };
  return { settings: { ...settings, litellm }, conflicts: [...new Set(conflicts)] };
}

/** Blocks the account if there is a new reason. An import never unblocks, or blocks again for a reason that an admin overruled. */
export function withReasons(settings: AnySettings, reasons: readonly string[]): AnySettings {
  const imported = settings.litellm?.imported as Imported;
  const isNew = reasons.some((reason) => !imported.reasons.includes(reason));
  return {
    ...settings,
    ...(isNew && { blocked: true }),
    litellm: { ...settings.litellm, imported: { ...imported, reasons } },
  };
}

function mergeFields(
  ours: Values,
  theirs: Values,
  last: Readonly<Record<string, string>>,
  conflicts: string[],
): Values {
  const merged = { ...ours };
  for (const name of new Set([...Object.keys(last), ...Object.keys(theirs)])) {
    const [here, there] = [ours[name], theirs[name]].map((value) => (value === undefined ? undefined : digest(value)));
    if (there === last[name] || there === here) continue;
    if (here !== last[name]) conflicts.push(name);
    else if (there === undefined) delete merged[name];
    else merged[name] = theirs[name];
  }
  return merged;
}

function digests(values: object): Record<string, string> {
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([name, value]) => [name, digest(value)]));
}
