import { Logger } from '@nestjs/common';
import { ConfigError } from '@sluice/config';
import { skip } from 'rxjs';
import { Configuration } from './configuration';
import { loadConfiguration } from './load-configuration';

Logger.overrideLogger(false);

const options = {
  flags: {},
  vendors: new Map([['openai', { baseUrl: 'https://openai.test/v1', variablePrefix: 'OPENAI' }]]),
  startDemo: () => Promise.resolve(''),
};

const file = (settings: object, model: string, provider = 'p') =>
  JSON.stringify({
    settings,
    providers: { p: { type: 'openai', api_key: 'sk-1' } },
    models: { [model]: { targets: [{ provider }] } },
  });

/** Reloads from one file to `next`, and returns what both stores held whenever a subscriber of either ran. */
async function reloadTo(next: string) {
  const environment = { SLUICE_CONFIG_INLINE: file({ max_queued: 1, port: 1 }, 'old') };
  const configuration = await Configuration.open(options, environment);
  const { config, catalog } = configuration;
  const state = () => [config.current.settings.maxQueued, catalog.current.models[0]!.name];
  const seen: unknown[] = [];
  config.snapshots.pipe(skip(1)).subscribe(() => seen.push(state()));
  catalog.snapshots.pipe(skip(1)).subscribe(() => seen.push(state()));
  environment.SLUICE_CONFIG_INLINE = next;
  configuration.reload();
  return { seen, after: state(), port: config.current.settings.port };
}

test('every subscriber sees the new settings with the new catalog, and startup settings stay', async () => {
  const state = [2, 'new'];
  expect(await reloadTo(file({ max_queued: 2, port: 2 }, 'new'))).toEqual({
    seen: [state, state],
    after: state,
    port: 1,
  });
});

test.each([
  ['the catalog', file({ max_queued: 2 }, 'new', 'missing')],
  ['the settings', file({ max_queued: 'many' }, 'new')],
])('a problem in %s leaves both stores unchanged', async (_where, next) => {
  expect(await reloadTo(next)).toEqual({ seen: [], after: [1, 'old'], port: 1 });
});

test('one load reports the problems of the settings and of every source, each under its own name', () => {
  const environment = {
    PORT: 'x',
    OPENAI_BASE_URL: 'nowhere',
    OTEL_TRACES_EXPORTER: 'other',
    SLUICE_CONFIG_INLINE: 'guardrails: { g: { type: other } }\nmodels: { m: { targets: [] } }',
  };
  const names = [
    'PORT',
    'SLUICE_CONFIG_INLINE:1: guardrails.g.type',
    'OTEL_TRACES_EXPORTER',
    'OPENAI_BASE_URL',
    'SLUICE_CONFIG_INLINE:2: models.m.targets',
  ];
  const load = () => loadConfiguration(options, environment);
  expect(load).toThrow(ConfigError);
  expect(load).toThrow(new RegExp(`^${names.join(': .*\n')}: .*$`));
});
