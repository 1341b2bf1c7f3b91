import { isRecord } from '@sluice/config';
import { ModelFacts, type FactRow } from '@sluice/model-facts';
import { namesOf, type SuspectChanges } from './hold-back';
import { paced } from './paced';
import { RefusedUpdate } from './refused-update';

/** Dollars for a million tokens or characters. The most expensive models cost about an eighth of this rate. */
const MAX_RATE = 5000;
/** Dollars for one request, image, minute or use of a tool. */
const MAX_UNIT_PRICE = 100;
const UNIT_PRICE = /^(?:request|image|audio_minute|tools\..*)$/;
const MIN_TOKENS = 64;
const MAX_TOKENS = 20_000_000;
/** The factor by which a rate or a limit may rise or fall in one update. */
const MAX_CHANGE = 10;
const MAX_DEPTH = 5;

/** Lists a row's rates and token limits by their paths. */
function figures({ price, rules = {} }: FactRow): { rates: [string, number][]; limits: [string, number][] } {
  const limits = { context_window: rules.context_window, max_output_tokens: rules.max_output_tokens };
  return { rates: numbersIn(price).filter(([path]) => !path.endsWith('above')), limits: numbersIn(limits) };
}

function numbersIn(value: unknown, path: readonly string[] = []): [string, number][] {
  if (value === undefined || value === null || path.length > MAX_DEPTH) return [];
  if (!isRecord(value)) return [[path.join('.'), Number(value)]];
  return Object.entries(value).flatMap(([key, inner]) => numbersIn(inner, [...path, key]));
}

/** Describes each rate or limit in a row that no real model has. */
export function implausibleValues(row: FactRow): string[] {
  const { rates, limits } = figures(row);
  return [
    ...rates.filter(([path, rate]) => !(rate >= 0 && rate <= (UNIT_PRICE.test(path) ? MAX_UNIT_PRICE : MAX_RATE))),
    ...limits.filter(([, limit]) => !(Number.isInteger(limit) && limit >= MIN_TOKENS && limit <= MAX_TOKENS)),
  ].map(([path, value]) => `${path} of ${value} is implausible`);
}

async function figuresByModel(rows: readonly FactRow[]): Promise<Map<string, Map<string, number>>> {
  const all = new Map<string, Map<string, number>>();
  await paced(rows, (row) => {
    const { rates, limits } = figures(row);
    for (const name of namesOf(row)) all.set(name, new Map([...(all.get(name) ?? []), ...rates, ...limits]));
  });
  return all;
}

/** Finds the models whose rates or limits change too much. Throws if the next rows lack most of the previous ones. */
export async function implausibleChanges(
  previous: readonly FactRow[],
  next: readonly FactRow[],
): Promise<SuspectChanges> {
  const [before, after] = [await figuresByModel(previous), await figuresByModel(next)];
  const gone = [...before.keys()].filter((name) => !after.has(name)).length;
  if (gone > before.size / 2) throw new RefusedUpdate([`${gone} of ${before.size} models are gone`]);
  const priced = (all: typeof before): number => [...all.values()].filter((one) => one.has('input')).length;
  if (priced(after) < priced(before) / 2) throw new RefusedUpdate(['most prices are gone']);
  const builtIn = await figuresByModel(ModelFacts.file.rows.filter(({ price }) => price));
  const suspect: SuspectChanges = new Map();
  await paced(after, ([name, values]) => {
    for (const [path, value] of values) {
      const old = before.get(name)?.get(path) ?? builtIn.get(name)?.get(path) ?? 0;
      if (old > 0 && (value > old * MAX_CHANGE || value < old / MAX_CHANGE) && !suspect.has(name))
        suspect.set(name, `${path} changes from ${old} to ${value}`);
    }
  });
  return suspect;
}
