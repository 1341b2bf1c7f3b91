import { InvalidArgumentError } from 'commander';
import { isPair, isScalar, parseDocument, visit } from 'yaml';
import { isRecord, readTextFile, withoutQuotation } from '@sluice/config';
import { NONE } from './flag-values';

export interface EntryFlags {
  readonly file?: string;
  readonly set?: readonly string[];
  readonly apiKeyFile?: string;
  readonly tokenFile?: string;
  readonly serverUrl?: string;
  readonly target?: readonly string[];
  readonly [field: string]: unknown;
}

/** The fields that are sent to a provider as they are, so that their numbers must stay numbers. */
const TYPED_FIELDS = ['defaults', 'extra_body', 'safety'];

/** Returns the fields of a stored entry that the flags give. A flag overrides `--file`. */
export function fieldsOf(flags: EntryFlags): Record<string, unknown> {
  const { file, set = [], apiKeyFile, tokenFile, serverUrl, target, ...named } = flags;
  const fromFile = file === undefined ? {} : parseYaml(readInput(file), file);
  if (!isRecord(fromFile)) throw new InvalidArgumentError(`${file}: expected a mapping of fields`);
  const fromFlags = Object.entries(named).map(([flag, value]) => [flag.replace(/[A-Z]/g, '_$&').toLowerCase(), value]);
  const given = [...fromFlags, ...set.map(toField)] as [string, unknown][];
  return {
    ...fromFile,
    ...Object.fromEntries(given.map(([name, value]) => [name, value === NONE ? null : value])),
    ...(apiKeyFile !== undefined && { api_key: readKey('--api-key-file', apiKeyFile) }),
    ...(tokenFile !== undefined && { headers: { authorization: `Bearer ${readKey('--token-file', tokenFile)}` } }),
    ...(serverUrl !== undefined && { url: serverUrl }),
    ...(target !== undefined && { targets: target.map(toTarget) }),
  };
}

function readInput(file: string): string {
  return readTextFile(file === '-' ? 0 : file);
}

/** An empty key would remove the stored one. */
function readKey(flag: string, file: string): string {
  const key = readInput(file).trim();
  if (key === '') throw new InvalidArgumentError(`${flag}: ${file} is empty`);
  return key;
}

function toField(text: string): [string, unknown] {
  const [, name, value = ''] = /^([\w-]+)=(.+)$/s.exec(text) ?? [];
  if (name === undefined)
    throw new InvalidArgumentError('--set: expected FIELD=VALUE, or FIELD=none to remove a field');
  return [name.replaceAll('-', '_'), /^\s*[[{]/.test(value) ? parseYaml(value, `--set ${name}`) : value];
}

/** A provider's name has no colon, while a model's may. */
function toTarget(text: string): object {
  const [provider, ...model] = text.split(':');
  return { provider, model: model.join(':') || undefined };
}

/** As in the config file, a number keeps its spelling, so that a model named `3.10` does not become `3.1`. */
function parseYaml(text: string, source: string): unknown {
  const document = parseDocument(text, { prettyErrors: false, merge: true });
  const [error] = document.errors;
  if (error !== undefined)
    throw new InvalidArgumentError(`${source}: not valid YAML or JSON: ${withoutQuotation(error.message)}`);
  visit(document, {
    Scalar(_key, node, parents) {
      const isTyped = parents.some(
        (parent) => isPair(parent) && isScalar(parent.key) && TYPED_FIELDS.includes(String(parent.key.value)),
      );
      if (typeof node.value === 'number' && !isTyped && `${node.value}` !== node.source) node.value = node.source;
    },
  });
  return document.toJS();
}
