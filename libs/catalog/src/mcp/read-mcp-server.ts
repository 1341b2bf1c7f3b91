import {
  Field,
  checkNames,
  decimal,
  duration,
  httpUrl,
  mapping,
  nameList,
  networkFor,
  oneOf,
  readCertificates,
  readSection,
  secret,
  text,
  type Path,
  type Raw,
  type RawMap,
  type Report,
  type Settings,
} from '@sluice/config';
import { ModelPattern, toNanoUsd, type NanoUsd, type Secret } from '@sluice/core';
import { readHeaders, type ProviderContext } from '../providers/read-providers';
import type { McpOauthConfig, McpServerConfig } from './mcp-server';

const MAX_PRICE = 1000;
const dollars = decimal(MAX_PRICE);

/** `NAME__TOOL` is split at its first two underscores, so a name neither holds two nor ends in one. */
const NAME = /^(?=.{1,32}$)[A-Za-z\d][A-Za-z\d-]*(?:_[A-Za-z\d-]+)*$/;

export class McpServerSection {
  @Field(httpUrl, 'required') url!: string;
  @Field(text) description: string | undefined;
  @Field(mapping) headers: RawMap = new Map();
  @Field(oneOf(['client-credentials', 'user'])) oauth: McpOauthConfig['grant'] | undefined;
  @Field(text) clientId: string | undefined;
  @Field(secret) clientSecret: Secret | undefined;
  @Field(httpUrl) tokenUrl: string | undefined;
  @Field(httpUrl) authorizationUrl: string | undefined;
  @Field(nameList) scopes: readonly string[] | undefined;
  @Field(nameList) tools: readonly string[] | undefined;
  @Field(nameList) hiddenTools: readonly string[] = [];
  @Field(duration()) timeout: number | undefined;
  @Field(dollars) price: number = 0;
  @Field(mapping) toolPrices: RawMap = new Map();
  @Field(nameList) guardrails: readonly string[] = [];
  @Field(text) caFile: string | undefined;
  @Field(nameList) litellmNames: readonly string[] = [];
  @Field(nameList) litellmGroups: readonly string[] = [];
}

export interface McpServerContext extends ProviderContext {
  readonly settings: Settings;
  readonly guardrails: ReadonlyMap<string, unknown>;
}

export function readMcpServer(
  name: string,
  raw: Raw,
  context: McpServerContext,
  report: Report,
): McpServerConfig | undefined {
  const path = ['mcp_servers', name];
  if (!NAME.test(name))
    report(path, 'expected a name of up to 32 letters, digits and dashes, with single underscores between them');
  const section = readSection(McpServerSection, raw, path, report);
  if (section === undefined) return undefined;
  // Reading a blank list as an absent one would expose every tool.
  if (raw instanceof Map && raw.has('tools') && section.tools === undefined)
    report([...path, 'tools'], 'is blank. Give it a value, or remove it');
  const { settings } = context;
  const headers = readHeaders(section.headers, [...path, 'headers'], report);
  for (const header of headers.keys())
    if (
      /^(?:accept|last-event-id|mcp-(?:session-id|protocol-version|method|name|param-.*))$/.test(header) ||
      (header === 'authorization' && section.oauth)
    )
      report([...path, 'headers', header], 'the gateway sets this header itself');
  checkNames('guardrail', section.guardrails, [...context.guardrails.keys()], [...path, 'guardrails'], report);
  const ownCa = readCertificates(section.caFile, (problem) => report([...path, 'ca_file'], problem));
  return {
    name,
    url: section.url,
    description: section.description,
    headers,
    oauth: readOauth(section, path, report),
    exposes: toolFilter(section),
    timeout: section.timeout ?? settings.requestTimeout,
    price: toNanoUsd(section.price),
    toolPrices: readToolPrices(section.toolPrices, [...path, 'tool_prices'], report),
    guardrails: [...new Set([...settings.guardrails, ...section.guardrails])],
    litellm: { names: section.litellmNames, groups: section.litellmGroups },
    ...networkFor(section.url, context, ownCa),
    reach: context.reach,
  };
}

/** Case is ignored in `hidden_tools`, since a server may ignore it too. */
function toolFilter({ tools, hiddenTools }: McpServerSection): McpServerConfig['exposes'] {
  const shown = tools?.map((pattern) => new ModelPattern(pattern));
  const hidden = hiddenTools.map((pattern) => new ModelPattern(pattern.toLowerCase()));
  return (tool) =>
    (shown?.some((pattern) => pattern.match(tool)) ?? true) &&
    !hidden.some((pattern) => pattern.match(tool.toLowerCase()));
}

function readOauth(section: McpServerSection, path: Path, report: Report): McpOauthConfig | undefined {
  const { oauth: grant, clientId, clientSecret, tokenUrl, authorizationUrl, scopes } = section;
  const given = {
    client_id: clientId,
    client_secret: clientSecret,
    token_url: tokenUrl,
    authorization_url: authorizationUrl,
    scopes,
  };
  const need = (key: keyof typeof given, by: string): void => {
    if (given[key] === undefined) report([...path, key], `missing; ${by} needs one`);
  };
  if (grant === undefined) {
    for (const [key, value] of Object.entries(given))
      if (value !== undefined) report([...path, key], 'needs "oauth: client-credentials" or "oauth: user"');
    return undefined;
  }
  if (grant === 'client-credentials') {
    need('client_secret', grant);
    if (authorizationUrl !== undefined) report([...path, 'authorization_url'], 'applies only to "oauth: user"');
  } else if ((tokenUrl ?? authorizationUrl) !== undefined) {
    need('token_url', 'authorization_url');
    need('authorization_url', 'token_url');
  }
  if ((clientSecret ?? tokenUrl) !== undefined) need('client_id', clientSecret ? 'client_secret' : 'token_url');
  return { grant, clientId, clientSecret, tokenUrl, authorizationUrl, scopes: scopes ?? [] };
}

function readToolPrices(raw: RawMap, path: Path, report: Report): Map<string, NanoUsd> {
  const prices = new Map<string, NanoUsd>();
  for (const [tool, given] of raw) {
    const usd = typeof given === 'string' ? (dollars.fromText(given.trim()) as number) : NaN;
    if (tool.includes('*')) report([...path, tool], 'expected the exact name of a tool. "price" covers the others');
    else if (usd <= MAX_PRICE) prices.set(tool, toNanoUsd(usd));
    else report([...path, tool], `expected ${dollars.expected}`);
  }
  return prices;
}
