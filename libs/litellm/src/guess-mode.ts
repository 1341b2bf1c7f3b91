/** Returns LiteLLM's `mode` for a model whose deployment names none. */
export function guessMode(model: string): string {
  return /realtime/.test(model) ? 'realtime' : /embed/.test(model) ? 'embedding' : 'chat';
}
