import { existsSync, readFileSync } from 'node:fs';
import { basename, extname, isAbsolute, join, normalize } from 'node:path';
import { parse } from 'yaml';
import { ROOT } from './paths';

/** Describes how to start a gateway and call it. docs/benchmark-harness.md documents the file format. */
export interface Definition {
  readonly name: string;
  readonly title: string;
  /** The command to run. A definition has either `command` and `version`, or a `service` of the compose file. */
  readonly command?: readonly string[];
  readonly service?: string;
  readonly ready: string;
  readonly version?: string;
  readonly pinned?: string;
  readonly notes?: string;
  readonly untested?: string;
  readonly installed?: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly files?: Readonly<Record<string, string>>;
  readonly headers?: Readonly<Record<string, string>>;
  readonly key_route?: string;
  readonly key_request?: string;
  readonly base_path?: string;
  readonly chat_model?: string;
  readonly embed_model?: string;
}

const isText = (value: unknown): boolean => typeof value === 'string';
const TEXT = { expected: 'text', test: isText };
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
const PROCESS_ONLY_KEYS = ['command', 'version', 'env', 'files', 'headers', 'installed'];
const KEYS = new Map(
  Object.entries({
    ...REQUIRED,
    ...{ title: TEXT, pinned: TEXT, notes: TEXT, untested: TEXT, installed: TEXT },
    ...{ service: TEXT, key_route: TEXT, key_request: TEXT },
    ...{ env: MAP, files: MAP, headers: MAP, base_path: TEXT, chat_model: TEXT, embed_model: TEXT },
  }),
);

/**
 * Reads and validates a definition. `reference` is a file's path, or the name of a file in `apps/bench/targets` or its
 * `examples` folder.
 */
export function readDefinition(reference: string): Definition {
  const folder = join(ROOT, 'apps/bench/targets');
  const shipped = /^[\w-]+$/.test(reference)
    ? [join(folder, `${reference}.yaml`), join(folder, `examples/${reference}.yaml`)]
    : [];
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
  const isContainer = 'service' in fields;
  for (const key of isContainer ? ['ready'] : Object.keys(REQUIRED)) if (!(key in fields)) fail(`${key}: missing`);
  for (const key of isContainer ? PROCESS_ONLY_KEYS : []) if (key in fields) fail(`${key}: not for a service`);

  const name = basename(file, extname(file));
  const definition = { name, title: name, ...fields } as Definition;
  if (!definition.ready.startsWith('/')) fail('ready: expected a path that starts with /');
  const words = [...(definition.command ?? []), ...Object.values({ ...definition.env, ...definition.headers })].join(
    ' ',
  );
  for (const [match, placeholder = ''] of words.matchAll(/(?<!\$)\{([a-z_]+)\}/g)) {
    if (!PLACEHOLDERS.includes(placeholder)) fail(`unknown placeholder ${match}. Known: ${PLACEHOLDERS.join(', ')}.`);
  }
  for (const [path, content] of Object.entries(definition.files ?? {})) {
    if (isAbsolute(path) || normalize(path).startsWith('..')) fail(`files: "${path}" is outside the target's folder`);
    if (content.includes('{provider_key}')) fail('files: {provider_key} is never written to disk. Pass it in env.');
  }
  return definition;
}

/** Replaces each `{name}` placeholder that `values` defines. Other braces are left as they are. */
export function fill(text: string, values: Readonly<Record<string, string>>): string {
  return text.replace(/\{([a-z_]+)\}/g, (match, name: string) =>
    Object.hasOwn(values, name) ? (values[name] as string) : match,
  );
}
