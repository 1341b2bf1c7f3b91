/** Matches the names of models that cannot hold a conversation. */
const NOT_CHAT = /embed|rerank|moderat|whisper|tts|transcri|image|dall-e/i;

/** Returns Claude Code's settings for a login that may use these models. `command` is how to run this program. */
export function claudeCodeSettings(
  url: string,
  command: readonly string[],
  models: readonly string[],
  chosen?: string,
): object {
  const names = models.filter((name) => !name.includes('*') && !NOT_CHAT.test(name));
  const named = (pattern: RegExp): string | undefined => names.find((name) => pattern.test(name));
  const servesClaudeNames = models.some((name) => /^(?:claude-?)?\*$/.test(name));
  const model =
    chosen ?? (servesClaudeNames ? undefined : (named(/sonnet/i) ?? named(/claude|opus/i) ?? names[0] ?? 'MODEL'));
  const variables = model && { ANTHROPIC_MODEL: model, ANTHROPIC_DEFAULT_HAIKU_MODEL: named(/haiku/i) ?? model };
  return {
    apiKeyHelper: [...command, 'token', '--url', url].map(quoted).join(' '),
    env: { ANTHROPIC_BASE_URL: url, ...variables },
  };
}

/** Claude Code runs the helper in a shell. */
function quoted(word: string): string {
  if (/^[\w@+=:,./-]+$/.test(word)) return word;
  return process.platform === 'win32' ? `"${word}"` : `'${word.replaceAll("'", `'\\''`)}'`;
}
