import type { LoadedConfiguration, McpServerConfig, ModelConfig, TargetConfig } from '@sluice/catalog';
import { ConfigError, type ConfigOptions, type Workers } from '@sluice/config';
import { formatDuration } from '@sluice/core';
import { Prices } from '@sluice/pricing';
import { endpointUrl } from '@sluice/providers';
import { checkModelFacts } from './check-model-facts';
import { offlineConfig } from './offline-config';
import { warningsFor } from './warnings';

/**
 * Loads the configuration as `serve` would, and prints a summary of it. Nothing is started, and no file is written. If
 * `isStrict` is true, any warning fails the check.
 */
export async function check(flags: ConfigOptions['flags'], workers: Workers, isStrict = false): Promise<void> {
  const { current, catalog } = await offlineConfig(flags, workers);
  const warnings: string[] = [];
  const facts = await checkModelFacts(current.config, warnings);
  warnings.push(...warningsFor(current));
  if (isStrict && warnings.length > 0) throw new ConfigError(['--strict allows no warnings.'], warnings);
  for (const warning of warnings) console.error(`warning: ${warning}`);
  if (facts !== undefined) console.log(facts);
  if (workers.givenAs !== undefined) console.log(`Workers: ${workers.count} (${workers.givenAs})`);
  console.log(describe(current, new Prices(catalog)));
}

function describe(
  { config: { access }, catalog: { models, providers, mcpServers }, demo }: LoadedConfiguration,
  prices: Prices,
): string {
  if (demo)
    return 'No provider is configured. The fake provider would serve the models demo and demo-embed, and the MCP server demo.';
  const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? '' : 's'}`;
  const servers = [...mcpServers.values()];
  const declared = Object.entries({
    model: models,
    provider: providers,
    'MCP server': servers,
    team: access.teams,
    key: access.keys,
    'JWT issuer': access.jwt,
  });
  const summary = `The configuration is valid: ${declared.flatMap(([noun, { length }]) => (length === 0 ? [] : count(length, noun))).join(', ')}.`;
  return [
    ...models.flatMap((model) => describeModel(model, prices)),
    ...servers.flatMap(describeServer),
    '',
    summary,
  ].join('\n');
}

function describeServer(server: McpServerConfig): string[] {
  const { name, url, headers, oauth, price, toolPrices, guardrails, proxy, timeout } = server;
  const notes = [
    proxy && 'through a proxy',
    oauth && (oauth.grant === 'user' ? 'OAuth for each user' : 'OAuth client credentials'),
    headers.size > 0 && `headers ${[...headers.keys()].join(', ')}`,
    `within ${formatDuration(timeout)}`,
    price > 0 && `$${price / 1e9} a call`,
    ...[...toolPrices].map(([tool, own]) => `${tool} $${own / 1e9}`),
  ];
  return [
    `MCP server ${name}`,
    `  -> ${url.replace(/\?.*/s, '')} (${notes.filter(Boolean).join('; ')})`,
    ...(guardrails.length === 0 ? [] : [`  guardrails: ${guardrails.join(', ')}`]),
  ];
}

function describeModel(model: ModelConfig, prices: Prices): string[] {
  const weighted = model.strategy === 'weighted' || model.strategy === 'least-busy';
  const targets = model.targets.map((target) => {
    const { provider, model: name, weight, tier } = target;
    const dollars = describePrice(target, prices);
    const via = provider.proxy && 'through a proxy';
    const notes = [
      `${provider.type} at ${endpointUrl(provider)}`,
      via,
      weighted && `weight ${weight}`,
      tier > 0 && `tier ${tier}`,
      dollars,
      ...describeFields(target),
    ];
    return `  -> ${provider.name}: ${name} (${notes.filter(Boolean).join('; ')})`;
  });
  const extras = Object.entries({
    aliases: model.aliases,
    unlisted: model.unlisted,
    groups: model.groups,
    fallbacks: model.fallbacks,
    'on context overflow': model.contextOverflowFallbacks,
    'on a content filter': model.contentFilterFallbacks,
    guardrails: model.guardrails,
    'cached for': model.cache === undefined ? [] : [formatDuration(model.cache.ttl)],
    'semantic cache through': model.cache?.semantic === undefined ? [] : [model.cache.semantic.model],
    'first token within': model.firstTokenTimeout === undefined ? [] : [formatDuration(model.firstTokenTimeout)],
    'non-streaming response within': model.answerTimeout === undefined ? [] : [formatDuration(model.answerTimeout)],
  }).flatMap(([label, values]) => (values.length === 0 ? [] : `  ${label}: ${values.join(', ')}`));
  return [model.targets.length > 1 ? `${model.name} (${model.strategy})` : model.name, ...targets, ...extras];
}

function describeFields({ edits, extraBody, safety, quota }: TargetConfig): string[] {
  const all = [...(edits ?? [])];
  const caps = { rpm: quota?.rpm, tpm: quota?.tpm, 'at once': quota?.maxConcurrent };
  const lists: [string, readonly string[]][] = [
    ['at most', Object.entries(caps).flatMap(([unit, cap]) => (cap === undefined ? [] : `${cap} ${unit}`))],
    ['safety', Object.keys(safety ?? {})],
    ...all.map(([endpoint, { defaults }]): [string, string[]] => [`${endpoint} defaults`, [...defaults.keys()]]),
    ['extra body', Object.keys(extraBody ?? {})],
    ['drops', all[0]?.[1].drop ?? []],
  ];
  return lists.flatMap(([label, names]) => (names.length === 0 ? [] : `${label} ${names.join(', ')}`));
}

function describePrice(config: TargetConfig, prices: Prices): string {
  if (config.model.includes('*') && (!config.price || config.price.extendsList) && !config.pricedAs)
    return prices.isListed(config.provider) ? 'list prices' : 'no price';
  const price = prices.of({ config, model: config.model }, Date.now());
  if (price === undefined) return 'no price';
  if (price.tokenless) return `${config.price ? 'price' : 'list price'} by the unit`;
  const output = price.output === undefined ? '' : `, $${price.output / 1e6} out`;
  return `${config.price && !config.price.extendsList ? '' : 'list price '}$${price.input / 1e6} in${output} per million`;
}
