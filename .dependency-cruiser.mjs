/** Lowest first. A library imports only from the layers before its own. */
const LAYERS = [
  ['core'],
  ['config', 'http-client', 'model-facts', 'streaming', 'tokens'],
  ['catalog', 'dialects', 'encryption', 'logging', 'storage', 'tracing'],
  ['accounts', 'cache', 'exports', 'guardrails', 'http-server', 'limits', 'memory', 'pricing', 'providers', 'routing'],
  ['auth', 'ledger', 'model-updates'],
  ['budgets', 'health', 'metrics'],
  ['provider-objects'],
  ['inference', 'stored-catalog'],
  ['mcp'],
  ['admin'],
  ['console', 'litellm', 'scim'],
];

const rule = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    ...LAYERS.flatMap((layer, i) =>
      layer.map((library) =>
        rule(
          `${library}-imports-only-lower-layers`,
          { path: `^libs/${library}/` },
          { path: '^(libs|apps|test)/', pathNot: `^libs/(${[library, ...LAYERS.slice(0, i).flat()].join('|')})/` },
        ),
      ),
    ),
    rule('library-has-a-layer', { path: '^libs/', pathNot: `^libs/(${LAYERS.flat().join('|')})/` }, {}),
    rule(
      'through-the-index',
      { path: '^(apps|libs)/([^/]+)/' },
      { path: '^(apps|libs)/', pathNot: ['^$1/$2/', '/src/index\\.ts$'] },
    ),
    rule('no-cycles', {}, { circular: true }),
    rule('resolvable', {}, { couldNotResolve: true }),
    rule(
      'logic-runs-without-nest',
      { path: '^libs/(core|http-client|model-facts|streaming|dialects)/', pathNot: '\\.module\\.ts$' },
      { path: 'node_modules/@nestjs/' },
    ),
    rule(
      'dialects-do-no-io',
      { path: '^libs/dialects/' },
      { path: '^(fs|net|https?|http2|tls|stream|timers|zlib)(/|$)' },
    ),
    rule(
      'inference-knows-no-transport',
      { path: '^libs/inference/' },
      { path: '^(node:)?(https?|http2|net|tls)$|node_modules/(fastify|@nestjs/platform-fastify)/' },
    ),
    rule(
      'fake-provider-shares-no-code',
      { path: '^apps/fake-provider/' },
      { path: '^(libs|apps)/', pathNot: '^apps/fake-provider/' },
    ),
    rule(
      'console-uses-only-the-admin-api',
      { path: '^apps/console/' },
      { path: '^(libs|apps)/', pathNot: '^apps/console/' },
    ),
    rule(
      'shipped-code-needs-no-dev-dependency',
      { path: '^(libs|apps/(gateway|fake-provider))/', pathNot: '\\.spec\\.ts$' },
      { dependencyTypes: ['npm-dev', 'npm-no-pkg'] },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsConfig: { fileName: 'tsconfig.json' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['require', 'node', 'import', 'default'] },
  },
};
