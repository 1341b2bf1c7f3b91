import { createHash, type Hash } from 'node:crypto';
import { isCurrentClaude } from './claude-models';
import { optionsAt } from './json-fields';
import type { Prompt, Turn } from './prompt';

// The current Claude models bind their thinking to the tools, the system prompt and the messages that came before it.
// The fake provider puts a hash of those in the signature. Cache markers and earlier thinking are not in the hash.

const BETA = 'thinking-binding-controls-2026-08-01';

/** Returns the binding of the thinking in the response to `prompt`, which is empty if the model binds none. */
export function bindingOf(prompt: Prompt): string {
  if (!isCurrentClaude(prompt.model)) return '';
  return digestOf(prompt.turns.reduce(addTurn, hashOfTools(prompt)));
}

/** Returns the message with which Claude refuses replayed thinking whose prefix has changed, if there is any. */
export function bindingError(prompt: Prompt, thinking: unknown, betas: readonly string[]): string | undefined {
  const controls = optionsAt(thinking, 'thinking').block_binding;
  if (controls != null && !betas.includes(BETA)) return 'thinking.block_binding: Extra inputs are not permitted';
  if (!isCurrentClaude(prompt.model)) return undefined;
  if (optionsAt(controls, 'thinking.block_binding').prefix_mismatch_behavior === 'drop_block') return undefined;
  const hash = hashOfTools(prompt);
  for (const turn of prompt.turns) {
    const expected = digestOf(hash);
    const stale = turn.parts.findIndex((part) => part.kind === 'thought' && (part.binding || expected) !== expected);
    if (stale >= 0) {
      return `messages.${turn.at}.content.${stale}: Invalid \`signature\` in \`thinking\` block. The block is bound to a different conversation. Remove the block, or set \`thinking.block_binding.prefix_mismatch_behavior\` to "drop_block".`;
    }
    addTurn(hash, turn);
  }
  return undefined;
}

function hashOfTools({ tools }: Prompt): Hash {
  return createHash('sha256').update(JSON.stringify(tools));
}

function addTurn(hash: Hash, { role, parts }: Turn): Hash {
  for (const part of parts) if (part.kind !== 'thought') hash.update(role + JSON.stringify(part));
  return hash;
}

function digestOf(hash: Hash): string {
  return hash.copy().digest('hex').slice(0, 16);
}
