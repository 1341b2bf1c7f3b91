import { FieldErrors } from '../catalog/field-errors';
import { textOf, type Fields } from '../catalog/fields';
import { toUpstreamDraft, toUpstreamFields, type UpstreamDraft } from '../catalog/upstream-draft';

export const LABELS = {
  url: 'URL',
  description: 'Description',
  oauth: 'OAuth',
  client_id: 'Client id',
  client_secret: 'Client secret',
  token_url: 'Token URL',
  authorization_url: 'Authorization URL',
  scopes: 'Scopes',
  tools: 'Offered tools',
  hidden_tools: 'Hidden tools',
  price: 'Price of a call',
  tool_prices: 'Prices by tool',
  guardrails: 'Guardrails',
  timeout: 'Timeout',
  ca_file: 'CA file',
} as const;

export type Key = keyof typeof LABELS;

const LISTS: readonly string[] = ['scopes', 'tools', 'hidden_tools', 'guardrails'];
const OAUTH_KEYS: readonly string[] = ['client_id', 'client_secret', 'token_url', 'authorization_url', 'scopes'];

/** A server's draft also has lists of names. */
export interface ServerDraft extends UpstreamDraft {
  readonly lists: Readonly<Record<string, string[]>>;
}

export function toServerDraft(fields: Fields): ServerDraft {
  const entries = Object.entries(fields);
  const namesOf = (value: unknown): string[] =>
    Array.isArray(value)
      ? value.map(textOf)
      : textOf(value)
          .split(/\s*,\s*/)
          .filter(Boolean);
  return {
    ...toUpstreamDraft(Object.fromEntries(entries.filter(([key]) => !LISTS.includes(key)))),
    lists: Object.fromEntries(entries.flatMap(([key, value]) => (LISTS.includes(key) ? [[key, namesOf(value)]] : []))),
  };
}

/** Returns the fields that apply, which depend on the kind of OAuth. */
export function keysOf({ texts: { oauth } }: ServerDraft): Key[] {
  return (Object.keys(LABELS) as Key[]).filter((key) =>
    key === 'authorization_url' && oauth === 'client-credentials' ? false : Boolean(oauth) || !OAUTH_KEYS.includes(key),
  );
}

/** True if the credentials would go somewhere else, in which case the gateway needs them again. */
export function hasMoved(before: ServerDraft, after: ServerDraft): boolean {
  const valueOf = (draft: ServerDraft, key: Key): string =>
    keysOf(draft).includes(key) ? (draft.texts[key] ?? '').trim() : '';
  return (['url', 'token_url', 'authorization_url'] as const).some(
    (key) => valueOf(before, key) !== valueOf(after, key),
  );
}

export function toServerFields(draft: ServerDraft): Fields {
  const keys: readonly string[] = keysOf(draft);
  const { tool_prices: prices, ...texts } = toUpstreamFields(draft, keys);
  const lists = Object.entries(draft.lists).filter(([key, names]) => keys.includes(key) && names.length > 0);
  return { ...texts, ...Object.fromEntries(lists), ...(prices !== undefined && { tool_prices: readPrices(prices) }) };
}

function readPrices(text: unknown): unknown {
  try {
    return JSON.parse(textOf(text));
  } catch {
    throw new FieldErrors(new Map([['tool_prices', 'Expected JSON, such as {"search": 0.01}.']]));
  }
}
