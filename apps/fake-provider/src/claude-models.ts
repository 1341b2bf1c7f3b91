// What differs between Claude models, by name. The facts are from the model catalogs of `@ai-sdk`.

const NAME = /claude-(opus|sonnet|fable)-(\d{1,2})(?!\d)(?:[-.](\d)(?!\d))?/;

export function isClaude(model: string): boolean {
  return /anthropic|claude/.test(model);
}

/** True for Opus and Sonnet from 5.5, and Fable from 5.1. These refuse a forced tool, and bind their thinking. */
export function isCurrentClaude(model: string): boolean {
  const [, family, major, minor = '0'] = NAME.exec(model) ?? [];
  return family !== undefined && Number(`${major}.${minor}`) >= (family === 'fable' ? 5.1 : 5.5);
}

export function alwaysThinks(model: string): boolean {
  return model.includes('claude-fable') || isCurrentClaude(model);
}

/** True if the model takes neither strict tools nor an output schema in Converse. */
export function lacksConverseSchemas(model: string): boolean {
  return /claude-(?:opus-4-[78]|fable)/.test(model);
}
