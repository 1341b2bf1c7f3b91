import assert from 'node:assert/strict';
import fs from 'node:fs';
import { parse } from 'yaml';
import { loadConfiguration } from '@sluice/catalog';
import { ConfigError, type Environment } from '@sluice/config';
import { PRESETS } from '../../libs/providers/src/presets';

/** Every secret in the seeds and in the environment has this in it. */
const CANARY = 'Zq7';
const SECRET_FIELD =
  /^(?:key|\w*(?:api|master|access)_key|\w*password|client_secret|(?:redis|database)_url|authorization)$/;

export const ENVIRONMENT = { OPENAI_API_KEY: `sk-${CANARY}-openai`, MY_API_KEY: `sk-${CANARY}-0123456789abcdef` };

/** All the files that a configuration can name. */
export const FILES = new Map([
  ['/fuzz/more.yaml', 'model_list: [{ model_name: c, litellm_params: { model: gpt-4o } }]'],
]);

const { readFileSync } = fs;

/** A fuzzed path must not reach the disk. Node's own loader is told apart by its naming an encoding. */
const readFromFiles = ((path: string, options: any) => {
  if (options !== undefined) return readFileSync(path, options);
  if (!FILES.has(path)) throw new Error('ENOENT: no such file or directory');
  return Buffer.from(FILES.get(path)!);
}) as typeof readFileSync;

export function load(text: string, environment: Environment = ENVIRONMENT) {
  FILES.set('/fuzz/sluice.yaml', text);
  return loadConfiguration({ flags: { config: '/fuzz/sluice.yaml' }, vendors: PRESETS }, environment);
}

/** Lets only a `ConfigError` out of `read`, and no secret of `source` into what the operator is told. */
export function guarded<T extends { warnings: readonly string[] } | undefined>(source: string, read: () => T) {
  let result: T | ConfigError;
  fs.readFileSync = readFromFiles;
  try {
    result = read();
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    assert(error.problems.length > 0, 'a refusal names no problem');
    result = error;
  } finally {
    fs.readFileSync = readFileSync;
  }
  const said = [...(result instanceof ConfigError ? result.problems : []), ...(result?.warnings ?? [])];
  const leak = said.find((message) => message.includes(CANARY));
  assert(leak === undefined || misplacesSecret(source), `a secret is in a message: ${leak}`);
  return result;
}

/** A key that is given as a model's name, say, cannot be known for one. */
function misplacesSecret(source: string) {
  const isMisplaced = (value: unknown, name = ''): boolean => {
    if (Array.isArray(value)) return value.some((item) => isMisplaced(item, name));
    if (value instanceof Map) return [...value].some(([key, item]) => isMisplaced(key) || isMisplaced(item, `${key}`));
    return typeof value === 'string' && /Zq7|_API_KEY/.test(value) && !SECRET_FIELD.test(name);
  };
  try {
    return isMisplaced(parse(source, { mapAsMap: true, uniqueKeys: false, logLevel: 'error' }));
  } catch {
    return false;
  }
}
