import type { Fields } from '../catalog/fields';
import { toUpstreamFields, type UpstreamDraft } from '../catalog/upstream-draft';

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

/** True if the credentials would go somewhere else, in which case the gateway needs them again. */
export function hasMoved(before: UpstreamDraft, after: UpstreamDraft): boolean {
  return ['type', 'base_url', 'region'].some((key) => (before.texts[key] ?? '') !== (after.texts[key] ?? '').trim());
}

/** Like `toUpstreamFields`, but turns the text of each boolean field into a boolean. */
export function toProviderFields(draft: UpstreamDraft, accepted?: readonly string[]): Fields {
  const fields = Object.entries(toUpstreamFields(draft, accepted)).map(([key, value]) => {
    const isBoolean = FIELD_RULES[key]?.kind === 'boolean' && (value === 'true' || value === 'false');
    return [key, isBoolean ? value === 'true' : value] as const;
  });
  return Object.fromEntries(fields);
}
