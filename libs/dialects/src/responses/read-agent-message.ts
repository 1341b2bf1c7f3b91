import { unsupportedByTarget } from '@sluice/core';
import type { Input } from '../json/json-input';
import { isText } from '../json/source-text';
import { text, type Content, type Conversation } from '../neutral/conversation';

/** Recognizes OpenAI's ciphertext. When another vendor's model wrote the message, Codex puts plain text in the field. */
export function isCiphertext(payload: string): boolean {
  return /^gAAAA[\w=-]*$/.test(payload);
}

/** Rules out the target if the encrypted message is a subagent's task, without which its response would be a guess. */
export function checkTaskIsReadable(heading: string | undefined): void {
  if (heading?.startsWith('Message Type: NEW_TASK'))
    throw unsupportedByTarget("a subagent's task that is encrypted for OpenAI", 'input');
}

/** Reads a message from one Codex agent to another as user text that names its sender. */
export function readAgentMessage(item: Input, conversation: Conversation, readPart: (part: Input) => Content): void {
  const { content } = item.value;
  const heading = Array.isArray(content) ? item.parts('content')[0]?.string('text') : undefined;
  const read = (part: Input): Content => {
    if (part.string('type') !== 'encrypted_content') return readPart(part);
    const payload = part.requiredString('encrypted_content');
    if (!isCiphertext(payload)) return text(payload);
    checkTaskIsReadable(heading);
    conversation.dropped.add('agent_message.encrypted_content');
    return text('[This part of the message is encrypted for another provider, and cannot be read.]');
  };
  const parts = isText(content) ? [text(content)] : item.parts('content').map(read);
  const recipient = item.string('recipient');
  const label = `[Message from the agent ${item.string('author') ?? 'unknown'}${recipient ? ` to ${recipient}` : ''}]`;
  conversation.add({ role: 'user', parts: [text(label), ...parts] });
}
