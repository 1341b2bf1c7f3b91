import type { BodyEdits, Endpoint } from '@sluice/core';
import { suggest, type Path, type Report } from './problems';
import { isMap, type RawMap } from './section';
import type { TargetConfig } from './snapshot';
import { typedValueOf } from './typed-values';

const ENDPOINTS: readonly Endpoint[] = [
  'chat',
  'responses',
  'messages',
  'embeddings',
  'completions',
  'moderations',
  'rerank',
  'images',
  'speech',
];

/** Permission, limits and accounting have been decided by these before a target is chosen. */
const FIXED =
  /^(?:models?|fallbacks|messages|input|prompt|stream|stream_format|n|best_of|background|previous_response_id|conversation)$/i;

/** A target's `defaults` and `drop`. */
export function readEdits(
  defaults: RawMap | undefined,
  drop: readonly string[],
  path: Path,
  report: Report,
): TargetConfig['edits'] {
  if (!defaults?.size && drop.length === 0) return undefined;
  const check = (name: string, at: Path): void => {
    if (!/^[\w.-]{1,64}$/.test(name)) report(at, 'expected the name of a top-level field');
    else if (FIXED.test(name)) report(at, `"${name}" is for the client alone to say`);
  };
  for (const [i, name] of drop.entries()) check(name, [...path, 'drop', i]);
  for (const [endpoint, fields] of defaults ?? []) {
    const at = [...path, 'defaults', endpoint];
    if (!ENDPOINTS.some((known) => known === endpoint)) report(at, `unknown endpoint. ${suggest(endpoint, ENDPOINTS)}`);
    else if (!isMap(fields)) report(at, 'expected a mapping of fields');
    else for (const name of fields.keys()) check(name, [...at, name]);
  }
  return new Map(
    ENDPOINTS.map((endpoint): [Endpoint, BodyEdits] => {
      const fields = defaults?.get(endpoint);
      const values = Object.entries(isMap(fields) ? typedValueOf(fields) : {});
      return [endpoint, { defaults: new Map(values.map(([name, value]) => [name, JSON.stringify(value)])), drop }];
    }),
  );
}
