export const HOSTILE = `<img src=x onerror="window.pwned=1"><script>window.pwned=1</script>`;

const account = (id: string, name: string, ...groups: string[]) => ({
  [id]: { name, email: `${id}@example.com`, email_verified: true, groups },
});

export const ACCOUNTS = {
  ...account('platform', 'Platform admin', 'platform'),
  ...account('search-lead', 'Search lead', 'search leads'),
  ...account('finance', 'Finance', 'finance'),
  ...account('two-hats', HOSTILE, 'search leads', 'finance'),
  ...account('outsider', 'Outsider', 'sales'),
  ...account('dev', 'Dana Developer', 'search devs'),
  ...account('two-teams', 'Toni Two', 'search devs', 'support devs'),
  crowded: { email: 'crowded@example.com', email_verified: true, overage: true },
};

export const GROUPS = {
  SLUICE_OIDC_ADMIN_GROUPS: 'platform',
  SLUICE_OIDC_VIEWER_GROUPS: 'finance',
  SLUICE_OIDC_TEAM_ADMIN_GROUPS: 'search=search leads',
  SLUICE_OIDC_TEAM_GROUPS: 'search=search devs,support=support devs',
};

export const SCIM_TOKEN = 'scim-token-for-the-console-0123456789';

export const BATCH_KEY = 'sk-nightly-batch-0123456789';

/** Every provider is the fake one. `azure-east` always fails, and `azure-west` fails until its breaker opens. */
export function configFor(fake: string) {
  const provider = (type: string, path: string, script?: string) => ({
    type,
    base_url: fake + path,
    api_key: 'sk-fake',
    headers: script && { 'x-fake': script },
  });
  const target = (provider: string, model: string, input: number, output: number, more = {}) => ({
    provider,
    model,
    price: { input, output },
    ...more,
  });
  return {
    providers: {
      openai: provider('openai', '/v1'),
      anthropic: provider('anthropic', ''),
      gemini: provider('gemini', ''),
      'azure-east': provider('openai-compatible', '/east/v1', 'status=503 latency=120'),
      'azure-west': provider('openai-compatible', '/west/v1', 'status=500'),
    },
    models: {
      fast: {
        strategy: 'weighted',
        targets: [
          target('openai', 'gpt-4o-mini', 0.15, 0.6, { weight: 3 }),
          target('gemini', 'gemini-2.5-flash', 0.3, 2.5),
        ],
        fallbacks: ['smart'],
      },
      smart: { aliases: ['default'], targets: [target('anthropic', 'claude-sonnet-4-5', 3, 15)] },
      answers: { targets: [target('openai', 'gpt-4o', 2.5, 10)], cache: { ttl: '1h' } },
      regional: {
        strategy: 'ordered',
        targets: [target('azure-west', 'gpt-4.1', 2, 8), target('azure-east', 'gpt-4.1', 2, 8)],
        fallbacks: ['smart'],
      },
      west: { max_attempts: 1, targets: [target('azure-west', 'gpt-4.1', 2, 8)] },
      'openai/*': { targets: [{ provider: 'openai', model: '*' }] },
    },
    teams: { data: { rpm: 600, budget: { usd: 400, period: 'month' } } },
    tags: { evals: { rpm: 600 } },
    keys: { 'nightly-batch': { key: BATCH_KEY, team: 'data', models: ['fast', 'smart'] } },
  };
}
