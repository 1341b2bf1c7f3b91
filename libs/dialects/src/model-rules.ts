import type { ModelRules } from '@sluice/core';

type Row = readonly [model: RegExp, rules: Partial<ModelRules>];

/** The rules for a model that matches no row. The defaults favor what nearly every server accepts. */
const DEFAULTS: ModelRules = {
  family: 'other',
  api: 'chat',
  maxOutputTokens: undefined,
  contextWindow: undefined,
  tokenCapField: 'either',
  droppedFields: [],
  effortField: 'reasoning_effort',
  boundThinking: false,
  maxTools: undefined,
  webSearch: false,
  reasoning: 'none',
  efforts: ['low', 'medium', 'high'],
  replayReasoning: false,
  signedCalls: false,
  sampling: 'all',
  stopSequences: true,
  structuredOutput: 'native',
  forcedTools: true,
  callIds: 'any',
  resultsAlone: false,
  systemTurns: false,
  prefill: true,
  webMedia: true,
  promptCache: 'none',
  openaiFields: false,
  droppedBetas: [],
  embeddings: 'batch',
  embeddingBatch: 100,
};

const OPENAI_REASONER: Partial<ModelRules> = {
  reasoning: 'effort',
  sampling: 'none',
  tokenCapField: 'max_completion_tokens',
  stopSequences: false,
  systemTurns: true,
  openaiFields: true,
};

/** A family's first row describes its newest models, so that the next release is likely to work unlisted. */
const OPENAI: readonly Row[] = [
  [/gpt-(?:3\.5|35|4-turbo)/, { maxOutputTokens: 4096 }],
  [/gpt-4o/, { maxOutputTokens: 16_384 }],
  [/gpt-4\.1/, { maxOutputTokens: 32_768 }],
  [/(?:^|\/)o[134](?:-|$)/, { ...OPENAI_REASONER, maxOutputTokens: 100_000 }],
  [/gpt-[5-9]/, { ...OPENAI_REASONER, efforts: ['none', 'low', 'medium', 'high', 'xhigh'], maxOutputTokens: 128_000 }],
  // From GPT-5.4 on, Chat rejects tools together with a reasoning effort.
  [/gpt-(?:5\.[4-9]|[6-9])/, { api: 'prefer-responses' }],
  [/gpt-5(?:-|$)/, { efforts: ['minimal', 'low', 'medium', 'high'] }],
  [/gpt-5\.1/, { efforts: ['none', 'low', 'medium', 'high'] }],
  [/gpt-[5-9].*-codex|^codex-/, { api: 'responses', efforts: ['low', 'medium', 'high'] }],
  [/(?:gpt-[5-9][.\d]*|^o[13])-pro/, { api: 'responses', efforts: ['high'] }],
  [/gpt-[5-9].*-chat/, { reasoning: 'none', maxOutputTokens: 16_384 }],
  [/gpt-oss/, { reasoning: 'effort' }],
];

const CLAUDE: readonly Row[] = [
  [
    /claude/,
    {
      family: 'claude',
      maxOutputTokens: 128_000,
      reasoning: 'effort',
      efforts: ['none', 'low', 'medium', 'high', 'xhigh', 'max'],
      sampling: 'none',
      structuredOutput: 'native',
      forcedTools: true,
      prefill: false,
    },
  ],
  [/claude-(?:fable|mythos)/, { efforts: ['low', 'medium', 'high', 'xhigh', 'max'], forcedTools: false }],
  [/claude-\w+-4[-.]6/, { efforts: ['none', 'low', 'medium', 'high', 'max'], sampling: 'temperature-or-top-p' }],
  [
    /claude-(?:3|\w+-4(?![-.][6-9]))/,
    { maxOutputTokens: 64_000, reasoning: 'budget', sampling: 'temperature-or-top-p', prefill: true },
  ],
  [/claude-(?:3|\w+-4(?![-.][5-9]))/, { structuredOutput: 'tool' }],
  [/claude-opus-4(?![-.][5-9])/, { maxOutputTokens: 32_000 }],
  [/claude-3(?![-.]7)/, { maxOutputTokens: 4096, reasoning: 'none' }],
  [/claude-3[-.]5/, { maxOutputTokens: 8192 }],
];

const GEMINI: readonly Row[] = [
  [
    /gemini/,
    { maxOutputTokens: 65_535, reasoning: 'effort', efforts: ['minimal', 'low', 'medium', 'high'], signedCalls: true },
  ],
  [/gemini.*-pro/, { efforts: ['low', 'high'] }],
  [/gemini-[12]/, { signedCalls: false, structuredOutput: 'native-without-tools' }],
  [/gemini-2\.5/, { reasoning: 'budget', efforts: ['none', 'minimal', 'low', 'medium', 'high'] }],
  [/gemini-2\.5-pro/, { efforts: ['minimal', 'low', 'medium', 'high'] }],
  [/gemini-(?:1|2\.0)/, { maxOutputTokens: 8192, reasoning: 'none' }],
];

const OTHERS: readonly Row[] = [
  [/deepseek-(?:v[4-9]|reasoner)|kimi-k2[-.](?:thinking|[5-9])/, { replayReasoning: true }],
  [/grok-3-mini/, { reasoning: 'effort', efforts: ['low', 'high'] }],
];

const MODELS: readonly Row[] = [...OPENAI, ...CLAUDE, ...GEMINI, ...OTHERS];

/** Rules that depend on the provider's vendor. The vendor's rows are applied after the model's own rows. */
const BY_TYPE: Readonly<Record<string, readonly Row[]>> = {
  openai: [[/^/, { openaiFields: true, systemTurns: true }]],
  azure: [[/^/, { openaiFields: true, systemTurns: true }]],
  anthropic: [[/^/, { promptCache: 'markers' }]],
  openrouter: [[/claude|gemini/, { promptCache: 'markers' }]],
  deepseek: [
    [/^/, { structuredOutput: 'tool' }],
    [/reasoner|v[4-9]/, { forcedTools: false }],
  ],
  mistral: [[/^/, { callIds: 'nine-characters', resultsAlone: true }]],
  ollama: [[/^/, { forcedTools: false, webMedia: false }]],
  vertex: [
    [/^/, { embeddingBatch: 250 }],
    [/gemini-embedding|maas/, { embeddings: 'single' }],
    [/gemini-embedding-001/, { embeddings: 'batch', embeddingBatch: 1 }],
    [
      /claude/,
      {
        promptCache: 'markers',
        webMedia: false,
        droppedBetas: [
          'advanced-tool-use',
          'advisor-tool',
          'code-execution',
          'effort',
          'fast-mode',
          'files-api',
          'mcp-client',
          'oauth',
          'output-128k',
          'prompt-caching-scope',
          'server-side-fallback',
          'skills',
          'structured-outputs',
          'token-efficient-tools',
        ],
      },
    ],
  ],
  bedrock: [
    [/^/, { webMedia: false, embeddings: 'single' }],
    [/^(?!.*claude)/, { structuredOutput: 'tool' }],
    [/claude-(?!3-|v2)|claude-3-7|claude-3-5-haiku|nova/, { promptCache: 'markers' }],
    [/nova-(?:micro|lite|pro)-v1/, { maxOutputTokens: 10_000 }],
    [/meta\.llama/, { resultsAlone: true, forcedTools: false }],
    [/mistral\./, { resultsAlone: true }],
    [/cohere\.embed/, { embeddings: 'cohere', embeddingBatch: 96 }],
  ],
};

/**
 * Returns a model's rules. Every matching row applies, and later rows win. Rows match part of the name, because hosts
 * add their own prefixes and suffixes.
 */
export function rulesFor(providerType: string, model: string): ModelRules {
  const name = model.toLowerCase();
  const rules = { ...DEFAULTS };
  for (const [pattern, row] of [...MODELS, ...(BY_TYPE[providerType] ?? [])]) {
    if (pattern.test(name)) Object.assign(rules, row);
  }
  return rules;
}

export function isKnownModel(model: string): boolean {
  return [...MODELS, ...Object.values(BY_TYPE).flat()].some(
    ([pattern]) => !pattern.test('') && pattern.test(model.toLowerCase()),
  );
}
