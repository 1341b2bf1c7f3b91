import type { Input } from '../json/json-input';
import { text, type Content, type Conversation } from '../neutral/conversation';

/** The form of OpenAI's ciphertext. When another vendor's model wrote the message, Codex puts plain text in the field. */
const CIPHERTEXT = /^gAAAA[\w=-]*$/;

/** Reads a message from one Codex agent to another as user text that names its sender. */
export function readAgentMessage(item: Input, conversation: Conversation, readPart: (part: Input) => Content): void {
  const read = (part: Input): Content => {
    if (part.string('type') !== 'encrypted_content') return readPart(part);
    const payload = part.requiredString('encrypted_content');
    if (!CIPHERTEXT.test(payload)) return text(payload);
    conversation.dropped.add('agent_message.encrypted_content');
    return text('[This part of the message is encrypted for another provider, and cannot be read.]');
  };
  const { content } = item.value;
  const parts = typeof content === 'string' ? [text(content)] : item.parts('content').map(read);
  const recipient = item.string('recipient');
  const heading = `[Message from the agent ${item.string('author') ?? 'unknown'}${recipient ? ` to ${recipient}` : ''}]`;
  conversation.add({ role: 'user', parts: [text(heading), ...parts] });
}
