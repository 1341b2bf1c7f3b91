import type { EntryKind, Fields } from '@sluice/catalog';
import { isRecord } from '@sluice/config';

/** Stands for a credential wherever an entry is shown. In an update, it means "keep this one". */
export const REDACTED = '[redacted]';

interface KindRules {
  /** The fields that hold a credential, or a mapping of credentials. */
  readonly secret: readonly string[];
  /** The fields that decide where the credentials are sent. */
  readonly destination: readonly string[];
}

export const RULES: Readonly<Record<EntryKind, KindRules>> = {
  provider: {
    secret: [
      'api_key',
      'access_key_id',
      'secret_access_key',
      'session_token',
      'external_id',
      'credentials_json',
      'headers',
    ],
    destination: ['type', 'base_url', 'region'],
  },
  mcp_server: { secret: ['headers', 'client_secret'], destination: ['url', 'token_url', 'authorization_url'] },
  model: { secret: [], destination: [] },
  drain: { secret: [], destination: [] },
};

/** Matches a value that only says where a credential is kept, such as `Bearer ${TOKEN}`. */
const ONLY_REFERENCE = /^(?:Bearer |Basic )?\$\{(?:\w+|file:(?:(?!:-)[^}])+)\}$/;

/** Returns the fields with each credential replaced. `path` is such as `api_key` or `headers.x-token`. */
export function mapCredentials(
  kind: EntryKind,
  fields: Fields,
  replace: (path: string, value: unknown) => unknown,
): Fields {
  const visit = (path: string, value: unknown): unknown =>
    typeof value === 'string' && (value.trim() === '' || ONLY_REFERENCE.test(value)) ? value : replace(path, value);
  const inField = (name: string, value: unknown): unknown =>
    isRecord(value)
      ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, visit(`${name}.${key}`, item)]))
      : visit(name, value);
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [
      name,
      RULES[kind].secret.includes(name) ? inField(name, value) : value,
    ]),
  );
}

export function masked(kind: EntryKind, fields: Fields): Fields {
  return mapCredentials(kind, fields, () => REDACTED);
}

/** Returns the credentials by their paths. */
export function credentialsOf(kind: EntryKind, fields: Fields): Map<string, unknown> {
  const found = new Map<string, unknown>();
  mapCredentials(kind, fields, (path, value) => found.set(path, value));
  return found;
}
