const NAMES = ['demo', 'demo-embed'];

const OPENAI = {
  object: 'list',
  data: NAMES.map((id) => ({ id, object: 'model', created: 1_700_000_000, owned_by: 'sluice' })),
};

const GEMINI = {
  models: NAMES.map((name) => ({
    name: `models/${name}`,
    displayName: name,
    supportedGenerationMethods: name.endsWith('embed') ? ['embedContent'] : ['generateContent', 'countTokens'],
  })),
};

/** Returns the model list that is served at `path`, or undefined if there is none. */
export function modelsAt(path: string): object | undefined {
  return path.endsWith('/v1beta/models') ? GEMINI : path.endsWith('/models') ? OPENAI : undefined;
}
