import { hash } from 'node:crypto';
import { isOn, type Section } from '../input/section';
import { isMapping, listOf, namesOf, textOf, unlessEmpty, type Mapping, type Value } from '../input/values';
import { Skip } from '../model-list/skip';
import { readCredentials, urlAt, type McpContext } from './credentials';

export interface TranslatedServer {
  readonly name: string;
  /** An entry of Sluice's `mcp_servers`. */
  readonly fields: Mapping;
}

/** The settings without which a server would not work, or would be open to more than in LiteLLM. */
const UNSUPPORTED = {
  spec_path: 'Sluice does not make tools from an OpenAPI document',
  extra_headers: "it has extra_headers, and Sluice never passes on a client's headers",
  allowed_params: 'Sluice cannot enforce its allowed_params',
  is_byok: "it needs each user's own API key",
};
/** An unknown setting whose name matches this pattern is treated as a restriction. */
const RESTRICTIVE = /allow|block|den(?:y|ied)|disable|restrict|require|polic|permi|guard|limit|max|internal|public/;
const MAX_PRICE = 1000;

/** Translates one of LiteLLM's MCP servers, from its file or from its table. Throws a `Skip` if it cannot be served. */
export function translateServer(
  ownName: string,
  server: Section,
  context: McpContext,
  fallbackAlias?: string,
): TranslatedServer {
  const transport = server.string('transport') ?? 'http';
  for (const [key, reason] of Object.entries(UNSUPPORTED)) if (isOn(server.take(key))) throw new Skip(reason);
  if (transport !== 'http') throw new Skip(`its transport is ${transport}, and Sluice speaks only Streamable HTTP`);
  if (server.flag('available_on_public_internet') === false)
    throw new Skip('it is for internal addresses only, which Sluice cannot enforce');
  const url = urlAt(server, 'url', context);
  if (url === undefined) throw new Skip('it has no url');
  const alias = server.string('alias') ?? fallbackAlias;
  // LiteLLM derives the id of a server in its file from these values.
  const identity = [ownName, textOf(url), transport, server.string('auth_type'), alias].join('|');
  const id = server.string('server_id') ?? hash('sha256', identity).slice(0, 32);
  const prefix = alias ?? ownName;
  const info = mappingOf(server.take('mcp_info'));
  const fields = {
    url,
    description: oneLine(server.take('description')) ?? oneLine(info.description),
    ...readCredentials(server, context),
    ...readToolLists(server, prefix),
    ...readPrices(mappingOf(info.mcp_server_cost_info)),
    litellm_names: [...new Set([id, ownName, prefix])],
    litellm_groups: unlessEmpty(namesOf(server.take('access_groups'))),
  };
  const name = prefix
    .replace(/[^\w-]+/g, '-')
    .replace(/_+/g, '_')
    .slice(0, 32)
    .replace(/^[_-]+|_$/g, '');
  if (name === '') throw new Skip('its name has no letters or digits');
  if (server.flag('allow_all_keys'))
    context.notices.notApplied(
      server.at('allow_all_keys'),
      `only "tools" grants a server. Add "${name}/*" to the tools of those who need it`,
    );
  const unread = server.unread.filter(([, value]) => isOn(value)).map(([key]) => key);
  const restriction = unread.find((key) => RESTRICTIVE.test(key));
  if (restriction !== undefined) throw new Skip(`its ${restriction} is not known, and may be a restriction`);
  for (const key of unread) context.notices.notApplied(server.at(key), 'Sluice has no such setting for this server');
  if (name !== prefix) context.notices.add(server.path, `it is served as "${name}"`);
  return { name, fields };
}

/** LiteLLM's lists hold exact names, with or without the server's prefix, so a `*` in one allows nothing. */
function readToolLists(server: Section, prefix: string): Mapping {
  const read = (key: string): string[] | undefined => {
    const given = listOf(server.take(key));
    const names = namesOf(given);
    if (names.length < given.length) throw new Skip(`its ${key} has an entry that is blank or is not a name`);
    const bare = names.filter((name) => name.startsWith(`${prefix}-`)).map((name) => name.slice(prefix.length + 1));
    return unlessEmpty([...new Set([...names, ...bare.filter(Boolean)])]);
  };
  return {
    tools: read('allowed_tools')?.filter((name) => !name.includes('*')),
    hidden_tools: read('disallowed_tools'),
  };
}

function readPrices({ default_cost_per_query, tool_name_to_cost_per_query }: Mapping): Mapping {
  const price = (value: Value | undefined): string | undefined => {
    if (value === undefined || value === null) return undefined;
    const usd = Number(textOf(value));
    if (!(usd >= 0 && usd <= MAX_PRICE)) throw new Skip(`one of its costs is not a number from 0 to ${MAX_PRICE}`);
    return usd.toFixed(9).replace(/\.?0+$/, '');
  };
  const ofTools = Object.entries(mappingOf(tool_name_to_cost_per_query)).filter(([tool]) => !tool.includes('*'));
  return {
    price: price(default_cost_per_query),
    tool_prices: unlessEmpty(Object.fromEntries(ofTools.map(([tool, usd]) => [tool, price(usd)]))),
  };
}

function mappingOf(value: Value | undefined): Mapping {
  return isMapping(value) ? value : {};
}

function oneLine(value: Value | undefined): string | undefined {
  return textOf(value)?.replace(/[\s\p{Cc}]+/gu, ' ');
}
