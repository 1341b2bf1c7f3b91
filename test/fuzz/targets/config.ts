import { MARKS, json, reshape } from '../input';
import { guarded, load } from '../loading';

const providers = { p: { type: 'openai', api_key: 'sk-Zq7-literal' } };
const targets = [{ provider: 'p', model: 'gpt-4o' }];
const base = { providers, models: { m: { targets } } };

export const seeds = [
  'x-a: &a\n  type: vllm\n  base_url: ${URL:-http://a.test/v1}\nproviders:\n  p:\n    <<: *a\n    api_key: sk-Zq7-literal\nmodels:\n  m:\n    targets:\n      - { provider: p, weight: 3 } # one\n',
  ...[
    {
      settings: {
        port: 1,
        master_key: '${MY_API_KEY}',
        request_timeout: '10s',
        max_response_size: '1MiB',
        redis_url: 'redis://u:Zq7@a.test:1/0',
        database_url: 'postgres://u:Zq7@a.test/d',
      },
    },
    {
      providers: {
        p: {
          type: 'azure',
          base_url: 'https://a.test',
          api_version: '2025-04-01',
          api_key: '${MY_API_KEY}',
          headers: { a: 'b' },
        },
        q: { type: 'bedrock', region: 'us-east-1' },
        r: { type: 'vertex', project: 'x', region: 'global' },
      },
    },
    {
      models: {
        m: {
          strategy: 'weighted',
          aliases: ['n'],
          fallbacks: ['o/x'],
          cache: { ttl: '1h', semantic: { model: 'o/e', threshold: 0.97 } },
          targets: [{ ...targets[0], weight: 3, quota: { rpm: 5 }, price: { input: 1, output: 2 } }],
        },
        'o/*': { targets: [{ provider: 'p', model: '*' }] },
      },
    },
    {
      settings: { master_key: '${MY_API_KEY}' },
      teams: { t: { models: ['m'], rpm: 10 } },
      keys: { k: { key: 'sk-Zq7-0123456789abcdefgh', team: 't', expires_at: '2099-06-30' } },
      jwt: { j: { issuer: 'https://a.test', audience: 'a', jwks_url: 'https://a.test/k', teams: { t: 'a:*' } } },
    },
    {
      guardrails: {
        a: { type: 'secrets', action: 'block' },
        b: { type: 'pattern', patterns: ['\\bA-\\d{4}'], replacement: 'x' },
        c: { type: 'webhook', url: 'https://a.test', headers: { authorization: 'Bearer Zq7' }, on_failure: 'block' },
        d: { type: 'moderation', model: 'm', on_failure: 'allow' },
      },
      settings: { guardrails: ['a'] },
    },
    {
      organization: { budget: { usd: 9, period: 'month' }, customer_budget: { usd: 1, period: 'day' } },
      mcp_servers: {
        a: { url: 'https://a.test/mcp', headers: { authorization: 'Bearer Zq7' }, price: 0.005 },
        b: { url: 'https://a.test/b', oauth: 'client-credentials', client_id: 'c', client_secret: '${MY_API_KEY}' },
      },
    },
  ].map((part) => json({ ...base, ...part })),
];
export const words = [
  ...MARKS,
  '&a ',
  '*a',
  '<<: ',
  '!!binary ',
  '!!set ',
  '!!omap ',
  '? ',
  '|\n',
  '---\n',
  '${',
  '%YAML 1.1\n---\n',
];

export function check(data: Buffer) {
  const text = reshape(data).toString();
  guarded(text, () => load(text));
}
