import { existsSync, readFileSync } from 'node:fs';
import { basename, extname, isAbsolute, join, normalize } from 'node:path';
import { parse } from 'yaml';
import { ROOT } from './paths';

/** Describes how to call a gateway. docs/benchmark-harness.md documents the file format. */
interface CommonFields {
  readonly name: string;
  readonly title: string;
  readonly ready: string;
  readonly pinned?: string;
  readonly notes?: string;
  readonly untested?: string;
  readonly key_route?: string;
  readonly key_request?: string;
  readonly key_count?: string;
  readonly team_count?: string;
  readonly base_path?: string;
  readonly chat_model?: string;
  readonly embed_model?: string;
}

/** A gateway that runs as a process. */
export interface Definition extends CommonFields {
  readonly command: readonly string[];
  /** A definition file must have this command. A process that no report describes needs none. */
  readonly version?: string;
  readonly installed?: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly files?: Readonly<Record<string, string>>;
  readonly headers?: Readonly<Record<string, string>>;
  readonly provider_tls?: 'true' | 'false';
}

/** A gateway that runs as a service of the Compose file. */
export interface ContainerDefinition extends CommonFields {
  readonly service: string;
}

export type AnyDefinition = Definition | ContainerDefinition;

export function isContainer(definition: AnyDefinition): definition is ContainerDefinition {
  return 'service' in definition;
}

const isText = (value: unknown): boolean => typeof value === 'string';
const TEXT = { expected: 'text', test: isText };
const COUNT = {
  expected: 'a whole number from 1 to 99999',
  test: (value: unknown): boolean => isText(value) && /^[1-9]\d{0,4}$/.test(value as string),
};
const FLAG = { expected: 'true or false', test: (value: unknown): boolean => value === 'true' || value === 'false' };
const MAP = {
  expected: 'a mapping of names to text',
  test: (value: unknown): boolean =>
    typeof value === 'object' && !Array.isArray(value) && Object.values(value as object).every(isText),
};
const COMMAND = {
  expected: 'a list of a program and its arguments',
  test: (value: unknown): boolean => Array.isArray(value) && value.length > 0 && value.every(isText),
};

const PLACEHOLDERS =
  'port key provider provider_address provider_key provider_model dir root peers services node'.split(' ');

const REQUIRED = { command: COMMAND, ready: TEXT, version: TEXT };
const PROCESS_ONLY_KEYS = ['command', 'version', 'env', 'files', 'headers', 'installed', 'provider_tls'];
/** These keys describe one target alone, so a definition that extends it does not get them. */
const NOT_INHERITED = ['name', 'title', 'notes', 'installed'];
const KEYS = new Map(
  Object.entries({
    ...REQUIRED,
    ...{ title: TEXT, pinned: TEXT, notes: TEXT, untested: TEXT, installed: TEXT },
    ...{ service: TEXT, extends: TEXT, provider_tls: FLAG },
    ...{ key_route: TEXT, key_request: TEXT, key_count: COUNT, team_count: COUNT },
    ...{ env: MAP, files: MAP, headers: MAP, base_path: TEXT, chat_model: TEXT, embed_model: TEXT },
  }),
);

/** Reads the definition of a gateway that runs as a process. */
export function readDefinition(reference: string): Definition {
  const definition = readAnyDefinition(reference);
  if (isContainer(definition)) throw new Error(`${definition.title} is a container. Start it with docker compose.`);
  return definition;
}

/**
 * Reads and validates a definition. `reference` is a file's path, or the name of a file in `apps/bench/targets` or its
 * `examples` folder.
 */
export function readAnyDefinition(reference: string): AnyDefinition {
  const shipped = shippedFiles(reference);
  const file = [...shipped, reference].find((path) => existsSync(path));
  if (file === undefined)
    throw new Error(`"${reference}" is neither a target in apps/bench/targets nor a definition file.`);
  const fail = (problem: string): never => {
    throw new Error(`${file}: ${problem}`);
  };

  let fields: unknown;
  try {
    fields = parse(readFileSync(file, 'utf8'), { schema: 'failsafe' });
  } catch (error) {
    fail((error as Error).message);
  }
  if (typeof fields !== 'object' || fields === null || Array.isArray(fields)) return fail('expected a mapping');
  for (const [key, value] of Object.entries(fields)) {
    const kind = KEYS.get(key) ?? fail(`unknown key "${key}". Known: ${[...KEYS.keys()].join(', ')}.`);
    if (!kind.test(value)) fail(`${key}: expected ${kind.expected}. Put quotes around a {placeholder}.`);
  }
  const merged = withInherited(fields, fail);
  const isService = 'service' in merged;
  for (const key of isService ? ['ready'] : Object.keys(REQUIRED)) if (!(key in merged)) fail(`${key}: missing`);
  for (const key of isService ? PROCESS_ONLY_KEYS : []) if (key in merged) fail(`${key}: not for a service`);
  for (const key of ['key_count', 'team_count'])
    if (key in merged && !('key_route' in merged)) fail(`${key}: needs key_route`);

  const name = basename(file, extname(file));
  const definition = { name, title: name, ...merged } as AnyDefinition;
  if (!definition.ready.startsWith('/')) fail('ready: expected a path that starts with /');
  if (isContainer(definition)) return definition;
  const words = [...definition.command, ...Object.values({ ...definition.env, ...definition.headers })].join(' ');
  for (const [match, placeholder = ''] of words.matchAll(/(?<!\$)\{([a-z_]+)\}/g)) {
    if (!PLACEHOLDERS.includes(placeholder)) fail(`unknown placeholder ${match}. Known: ${PLACEHOLDERS.join(', ')}.`);
  }
  for (const [path, content] of Object.entries(definition.files ?? {})) {
    if (isAbsolute(path) || normalize(path).startsWith('..')) fail(`files: "${path}" is outside the target's folder`);
    if (content.includes('{provider_key}')) fail('files: {provider_key} is never written to disk. Pass it in env.');
  }
  return definition;
}

function shippedFiles(name: string): string[] {
  const folder = join(ROOT, 'apps/bench/targets');
  return /^[\w-]+$/.test(name) ? [join(folder, `${name}.yaml`), join(folder, `examples/${name}.yaml`)] : [];
}

/** Adds the fields of the target that `fields` extends. Variables are merged, and every other key is replaced whole. */
function withInherited(fields: { extends?: string; env?: object }, fail: (problem: string) => never): object {
  const { extends: baseName, ...own } = fields;
  if (baseName === undefined) return own;
  if (!shippedFiles(baseName).some((path) => existsSync(path)))
    fail(`extends: "${baseName}" is not a target in apps/bench/targets`);
  const entries = Object.entries(readAnyDefinition(baseName)).filter(([key]) => !NOT_INHERITED.includes(key));
  const base: { env?: object } = Object.fromEntries(entries);
  return { ...base, ...own, ...(base.env && { env: { ...base.env, ...own.env } }) };
}

/** Replaces each `{name}` placeholder that `values` defines. Other braces are left as they are. */
export function fill(text: string, values: Readonly<Record<string, string>>): string {
  return text.replace(/\{([a-z_]+)\}/g, (match, name: string) =>
    Object.hasOwn(values, name) ? (values[name] as string) : match,
  );
}
