import { FieldErrors } from '../catalog/field-errors';
import { isRecord, REDACTED, textOf, type Fields } from '../catalog/fields';

export interface FieldRule {
  readonly label: string;
  readonly kind?: 'credential' | 'boolean';
  /** True if the field is shown without unfolding the other settings. */
  readonly isCommon?: boolean;
  readonly choices?: readonly string[];
  readonly description?: string;
  readonly placeholder?: string;
}

const FILE = 'A path on the gateway, in a folder that SLUICE_STORED_FILES allows.';

/** How each field is shown. A field that is not listed here is shown as text, under its own name. */
export const FIELD_RULES: Readonly<Record<string, FieldRule>> = {
  base_url: { label: 'Base URL', isCommon: true },
  api_key: { label: 'API key', kind: 'credential', isCommon: true },
  api_version: { label: 'API version', isCommon: true },
  region: { label: 'Region', isCommon: true },
  project: { label: 'Project', isCommon: true },
  credentials_json: { label: 'Service account key', kind: 'credential', isCommon: true, description: 'Its JSON text.' },
  access_key_id: { label: 'Access key id', kind: 'credential', isCommon: true, description: 'Instead of an API key.' },
  secret_access_key: { label: 'Secret access key', kind: 'credential', isCommon: true },
  session_token: { label: 'Session token', kind: 'credential' },
  external_id: { label: 'External id', kind: 'credential' },
  role_arn: { label: 'Role ARN' },
  profile: { label: 'AWS profile' },
  credentials_file: { label: 'Credentials file', description: FILE },
  ca_file: { label: 'CA file', description: FILE },
  api: { label: 'API that it speaks', choices: ['chat', 'responses'] },
  http2: { label: 'HTTP/2', kind: 'boolean' },
  keep_alive_timeout: { label: 'Keep-alive timeout', placeholder: '4s' },
  max_connection_age: { label: 'Maximum connection age', placeholder: '5m' },
  stream_options: { label: 'Send stream_options', kind: 'boolean' },
  raw: { label: 'Raw routes', kind: 'boolean' },
};

export interface HeaderDraft {
  readonly id: number;
  readonly name: string;
  readonly value: string;
  readonly isStored: boolean;
}

export interface ProviderDraft {
  /** The text of each field but the headers. A stored credential that is kept is `[redacted]`. */
  readonly texts: Readonly<Record<string, string>>;
  readonly headers: readonly HeaderDraft[];
}

export function toProviderDraft({ headers, ...fields }: Fields): ProviderDraft {
  return {
    texts: Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, textOf(value)])),
    headers: Object.entries(isRecord(headers) ? headers : {}).map(([name, value], id) => ({
      id,
      name,
      value: textOf(value),
      isStored: value === REDACTED,
    })),
  };
}

/** True if the credentials would go somewhere else, in which case the gateway needs them again. */
export function hasMoved(before: ProviderDraft, after: ProviderDraft): boolean {
  return ['type', 'base_url', 'region'].some((key) => (before.texts[key] ?? '') !== (after.texts[key] ?? '').trim());
}

/** Returns the definition, with only the fields in `accepted` if that is given. */
export function toProviderFields({ texts, headers }: ProviderDraft, accepted?: readonly string[]): Fields {
  const fields = Object.entries(texts)
    .map(([key, text]) => [key, text.trim()] as const)
    .filter(([key, text]) => text !== '' && accepted?.includes(key) !== false)
    .map(([key, text]): [string, unknown] => [
      key,
      FIELD_RULES[key]?.kind === 'boolean' && /^(?:true|false)$/.test(text) ? text === 'true' : text,
    ]);
  const named = headers.filter(({ name }) => name.trim() !== '').map(({ name, value }) => [name.trim(), value.trim()]);
  return { ...Object.fromEntries(fields), ...(named.length > 0 && { headers: Object.fromEntries(named) as Fields }) };
}

/** Throws for what a request could not express, and for each credential that must be entered again. */
export function checkProviderDraft(draft: ProviderDraft, accepted: readonly string[], isMoved: boolean): void {
  const problems = new Map<string, string>();
  const again = 'Enter this again, or remove it.';
  for (const key of accepted) if (isMoved && draft.texts[key] === REDACTED) problems.set(key, again);
  const seen = new Set<string>();
  for (const { id, name, value } of draft.headers) {
    const lower = name.trim().toLowerCase();
    if (lower === '' && value !== '') problems.set(`header ${id}`, 'This header needs a name.');
    else if (lower !== '' && seen.has(lower)) problems.set(`header ${id}`, 'This header appears twice.');
    else if (isMoved && value === REDACTED) problems.set(`header ${id}`, again);
    seen.add(lower);
  }
  if (problems.size > 0) throw new FieldErrors(problems);
}
