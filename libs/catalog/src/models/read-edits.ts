import { isMap, suggest, typedValueOf, type Path, type RawMap, type Report } from '@sluice/config';
import { ENDPOINTS, safetyFieldNamed, type BodyEdits, type Endpoint } from '@sluice/core';
import type { TargetConfig } from '../snapshot';

const EDITABLE = (Object.keys(ENDPOINTS) as Endpoint[]).filter((endpoint) => ENDPOINTS[endpoint].takesTargetEdits);

/**
 * Matches the fields that a target cannot set or drop, because they decide access, limits and accounting before a
 * target is chosen.
 */
const CLIENT_ONLY_FIELD =
  /^(?:models?|fallbacks|messages|contents|requests|input|prompt|stream|stream_format|n|best_of|background|previous_response_id|conversation)$/i;

export function checkFieldName(name: string, path: Path, report: Report): void {
  if (!/^[\w.-]{1,64}$/.test(name)) report(path, 'expected the name of a top-level field');
  else if (CLIENT_ONLY_FIELD.test(name)) report(path, `"${name}" can be set only by the client`);
}

/** Reads a target's `defaults` and `drop`. */
export function readEdits(
  defaults: RawMap | undefined,
  drop: readonly string[],
  path: Path,
  report: Report,
): TargetConfig['edits'] {
  if (!defaults?.size && drop.length === 0) return undefined;
  for (const [i, name] of drop.entries()) checkFieldName(name, [...path, 'drop', i], report);
  for (const [endpoint, fields] of defaults ?? []) {
    const at = [...path, 'defaults', endpoint];
    if (!EDITABLE.some((known) => known === endpoint)) report(at, `unknown endpoint. ${suggest(endpoint, EDITABLE)}`);
    else if (!isMap(fields)) report(at, 'expected a mapping of fields');
    else for (const name of fields.keys()) checkFieldName(name, [...at, name], report);
  }
  return new Map(
    EDITABLE.map((endpoint): [Endpoint, BodyEdits] => {
      const fields = defaults?.get(endpoint);
      // A client could replace a default, so `readProviderFields` handles safety fields instead.
      const values = Object.entries(isMap(fields) ? typedValueOf(fields) : {}).filter(
        ([name]) => !safetyFieldNamed(name),
      );
      return [endpoint, { defaults: new Map(values.map(([name, value]) => [name, JSON.stringify(value)])), drop }];
    }),
  );
}
