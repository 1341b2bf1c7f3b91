/** Sluice's equivalent of one of LiteLLM's provider prefixes. */
export interface LitellmVendor {
  readonly type: string;
  /** The base URL, if it is not the default of `type`. */
  readonly baseUrl?: string;
  /** The variables that supply `api_key` if it is absent. `bases` does the same for `api_base`. */
  readonly keys: readonly string[];
  readonly bases: readonly string[];
  readonly needsKey: boolean;
}

function keyed(type: string, stem: string, ...otherKeys: string[]): LitellmVendor {
  return { type, keys: [`${stem}_API_KEY`, ...otherKeys], bases: [`${stem}_API_BASE`], needsKey: true };
}

function local(type: string, stem: string): LitellmVendor {
  return { ...keyed(type, stem), needsKey: false };
}

function compatible(baseUrl: string, stem: string, ...otherKeys: string[]): LitellmVendor {
  return { ...keyed('openai-compatible', stem, ...otherKeys), baseUrl };
}

const OPENAI = { ...keyed('openai', 'OPENAI'), bases: ['OPENAI_BASE_URL', 'OPENAI_API_BASE'] };
const COHERE = compatible('https://api.cohere.ai/compatibility/v1', 'COHERE', 'CO_API_KEY');
const CODESTRAL = { ...keyed('mistral', 'CODESTRAL'), baseUrl: 'https://codestral.mistral.ai/v1' };
const VERTEX = { type: 'vertex', keys: [], bases: [], needsKey: false };
const OLLAMA = local('ollama', 'OLLAMA');

export const VENDORS: ReadonlyMap<string, LitellmVendor> = new Map(
  Object.entries({
    openai: OPENAI,
    'text-completion-openai': OPENAI,
    custom_openai: local('openai-compatible', 'OPENAI'),
    openai_like: local('openai-compatible', 'OPENAI_LIKE'),
    azure: { ...local('azure', 'AZURE'), keys: ['AZURE_API_KEY', 'AZURE_OPENAI_API_KEY'] },
    azure_ai: local('azure_ai', 'AZURE_AI'),
    anthropic: { ...keyed('anthropic', 'ANTHROPIC'), bases: ['ANTHROPIC_API_BASE', 'ANTHROPIC_BASE_URL'] },
    gemini: keyed('gemini', 'GEMINI', 'GOOGLE_API_KEY'),
    vertex_ai: VERTEX,
    vertex_ai_beta: VERTEX,
    bedrock: {
      type: 'bedrock',
      keys: ['AWS_BEARER_TOKEN_BEDROCK'],
      bases: ['AWS_BEDROCK_RUNTIME_ENDPOINT'],
      needsKey: false,
    },
    cerebras: keyed('cerebras', 'CEREBRAS'),
    databricks: keyed('databricks', 'DATABRICKS', 'DATABRICKS_TOKEN'),
    deepseek: keyed('deepseek', 'DEEPSEEK'),
    fireworks_ai: keyed('fireworks', 'FIREWORKS_AI', 'FIREWORKS_API_KEY'),
    groq: keyed('groq', 'GROQ'),
    minimax: keyed('minimax', 'MINIMAX'),
    mistral: keyed('mistral', 'MISTRAL'),
    codestral: CODESTRAL,
    nvidia_nim: keyed('nvidia-nim', 'NVIDIA_NIM'),
    openrouter: keyed('openrouter', 'OPENROUTER', 'OR_API_KEY'),
    perplexity: keyed('perplexity', 'PERPLEXITYAI', 'PERPLEXITY_API_KEY'),
    sambanova: keyed('sambanova', 'SAMBANOVA'),
    together_ai: keyed('together', 'TOGETHERAI', 'TOGETHER_API_KEY', 'TOGETHER_AI_API_KEY'),
    voyage: keyed('voyage', 'VOYAGE', 'VOYAGE_AI_API_KEY', 'VOYAGE_AI_TOKEN'),
    xai: keyed('xai', 'XAI'),
    zai: keyed('zai', 'ZAI'),
    ollama: OLLAMA,
    ollama_chat: OLLAMA,
    hosted_vllm: local('vllm', 'HOSTED_VLLM'),
    llamafile: local('llamacpp', 'LLAMAFILE'),
    lm_studio: local('openai-compatible', 'LM_STUDIO'),
    litellm_proxy: local('openai-compatible', 'LITELLM_PROXY'),
    ai21: compatible('https://api.ai21.com/studio/v1', 'AI21'),
    ai21_chat: compatible('https://api.ai21.com/studio/v1', 'AI21'),
    cohere: COHERE,
    cohere_chat: COHERE,
    dashscope: compatible('https://dashscope.aliyuncs.com/compatible-mode/v1', 'DASHSCOPE'),
    deepinfra: compatible('https://api.deepinfra.com/v1/openai', 'DEEPINFRA'),
    github: compatible('https://models.inference.ai.azure.com', 'GITHUB'),
    huggingface: compatible('https://router.huggingface.co/v1', 'HUGGINGFACE', 'HF_TOKEN'),
    jina_ai: compatible('https://api.jina.ai/v1', 'JINA_AI', 'JINA_API_KEY'),
    meta_llama: compatible('https://api.llama.com/compat/v1', 'LLAMA'),
    moonshot: compatible('https://api.moonshot.ai/v1', 'MOONSHOT'),
    nebius: compatible('https://api.studio.nebius.ai/v1', 'NEBIUS'),
    novita: compatible('https://api.novita.ai/v3/openai', 'NOVITA'),
    vercel_ai_gateway: compatible('https://ai-gateway.vercel.sh/v1', 'VERCEL_AI_GATEWAY'),
  }),
);

const BEDROCK_MAKERS = ['anthropic', 'amazon', 'meta', 'mistral', 'cohere', 'ai21', 'deepseek'];
const BEDROCK_AREAS = ['us', 'eu', 'apac', 'global'];

/** The model names whose provider LiteLLM infers without a prefix, by that provider's prefix. */
export const BARE_NAMES: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries({
    openai: [
      ...['gpt-*', 'chatgpt-*', 'o1', 'o1-*', 'o3', 'o3-*', 'o4-*', 'ft:*', 'text-embedding-*'],
      ...['dall-e-*', 'whisper-*', 'tts-*', 'omni-moderation-*'],
    ],
    anthropic: ['claude-*'],
    vertex_ai: ['gemini-*'],
    cohere: ['command-*'],
    bedrock: [...BEDROCK_MAKERS, ...BEDROCK_AREAS].map((start) => `${start}.*`),
  }),
);

export function inferPrefix(model: string): string | undefined {
  const fits = (name: string): boolean => (name.endsWith('*') ? model.startsWith(name.slice(0, -1)) : model === name);
  return [...BARE_NAMES].find(([, names]) => names.some(fits))?.[0];
}

/** Returns a model's name without the prefix of a known provider, such as `openai/`. */
export function withoutPrefix(name: string): string {
  const [start = '', ...rest] = name.split('/');
  return rest.length > 0 && VENDORS.has(start) ? rest.join('/') : name;
}
