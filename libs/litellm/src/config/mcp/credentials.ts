import type { Section } from '../input/section';
import {
  Reference,
  changed,
  isMapping,
  joined,
  namesOf,
  textOf,
  unlessEmpty,
  type Mapping,
  type Text,
  type Value,
} from '../input/values';
import { Skip } from '../model-list/skip';
import type { Notices } from '../notices';

export interface McpContext {
  readonly notices: Notices;
  /** True if the result is written to a file, whose variables need not be set yet. */
  readonly keepsUnset: boolean;
}

/** The header that each `auth_type` sets, and the text before its value. */
const SCHEMES = new Map([
  ['api_key', ['x-api-key', '']],
  ['bearer_token', ['authorization', 'Bearer ']],
  ['basic', ['authorization', 'Basic ']],
  ['token', ['authorization', 'token ']],
  ['authorization', ['authorization', '']],
]);
const OWN_HEADERS =
  /^(?:accept(?:-encoding)?|content-(?:type|length)|host|connection|expect|keep-alive|proxy-authorization|upgrade|transfer-encoding|last-event-id|mcp-(?:session-id|protocol-version|method|name|param-.*))$/;

/** Returns a server's `headers` and its OAuth fields. */
export function readCredentials(server: Section, context: McpContext): Mapping {
  const type = server.string('auth_type') ?? 'none';
  const headers = staticHeaders(server, context);
  if (type === 'oauth2') {
    if (headers.has('authorization')) throw new Skip('it has both OAuth and a static Authorization header');
    return { headers: unlessEmpty(Object.fromEntries(headers)), ...readOauth(server, context) };
  }
  if (type !== 'none') {
    const [header, prefix = ''] = SCHEMES.get(type) ?? [];
    if (header === undefined) throw new Skip(`Sluice does not support the auth_type ${type}`);
    const token = textAt(server, 'authentication_token', context) ?? textAt(server, 'auth_value', context);
    if (token === undefined && !headers.has(header))
      throw new Skip("it has no auth_value, and Sluice never passes on a client's credential");
    if (type === 'basic' && token instanceof Reference && context.keepsUnset)
      context.notices.add(token.variables.join(), 'for the new file, it must hold USER:PASSWORD in base64');
    if (token !== undefined && !headers.has(header))
      headers.set(
        header,
        joined(prefix, type === 'basic' ? changed(token, (text) => Buffer.from(text).toString('base64')) : token),
      );
  }
  return { headers: unlessEmpty(Object.fromEntries(headers)) };
}

export function urlAt(server: Section, key: string, context: McpContext): Text | undefined {
  const url = textAt(server, key, context);
  const text = textOf(url);
  const parsed = text === undefined ? undefined : URL.parse(text);
  if (parsed === null || (parsed && (!/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password)))
    throw new Skip(`its ${key} is not an http or https URL without a password`);
  return url;
}

function readOauth(server: Section, context: McpContext): Mapping {
  const [client_id, client_secret] = ['client_id', 'client_secret'].map((key) => textAt(server, key, context));
  const [token_url, authorization_url] = ['token_url', 'authorization_url'].map((key) => urlAt(server, key, context));
  const client = {
    client_id,
    client_secret,
    scopes: unlessEmpty(namesOf(server.take('scopes')).flatMap((scope) => scope.split(/\s+/))),
  };
  const isShared = server.string('oauth2_flow') === 'client_credentials';
  if ((isShared || client_secret) && !(client_id && client_secret))
    throw new Skip('it needs both a client_id and a client_secret');
  if (isShared) return { oauth: 'client-credentials', ...client, token_url };
  if (client_id && token_url && authorization_url) return { oauth: 'user', ...client, token_url, authorization_url };
  if (token_url ?? authorization_url)
    context.notices.add(
      server.path,
      'its OAuth addresses come from its metadata, since it lacks one of client_id, token_url and authorization_url',
    );
  return { oauth: 'user', ...client };
}

function staticHeaders(server: Section, context: McpContext): Map<string, Text> {
  const given = server.take('static_headers') ?? {};
  if (!isMapping(given)) throw new Skip('its static_headers are not a mapping');
  const headers = new Map<string, Text>();
  for (const [spelling, value] of Object.entries(given)) {
    const [name, text] = [spelling.trim().toLowerCase(), usable(value, context)];
    if (!/^[\w-]+$/.test(name)) throw new Skip('one of its static_headers has an invalid name');
    if (OWN_HEADERS.test(name))
      context.notices.notApplied(server.at(`static_headers.${name}`), 'the gateway sets it itself');
    else if (text !== undefined) headers.set(name, text);
  }
  return headers;
}

function textAt(server: Section, key: string, context: McpContext): Text | undefined {
  return usable(server.take(key), context);
}

function usable(value: Value | undefined, { keepsUnset }: McpContext): Text | undefined {
  if (/[^ -~]/.test(textOf(value) ?? ''))
    throw new Skip('one of its addresses, headers or credentials is not one line of ASCII text');
  if (!(value instanceof Reference)) return textOf(value);
  if (value.value === undefined && !keepsUnset) throw new Skip(`the variable ${value.variables.join(', ')} is not set`);
  return value;
}
