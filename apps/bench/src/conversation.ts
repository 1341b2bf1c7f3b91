export interface Message {
  readonly role: string;
  readonly content: string;
}

/** Returns about `bytes` of source-code messages: the `agent` case's history, as `k6/lib/operations.js` builds it. */
export function conversation(bytes: number): Message[] {
  const turn = (i: number): Message => ({
    role: i % 2 ? 'assistant' : 'user',
    content: `export function step${i % 10}(name) {\n  return greet("café", name); // as reviewed\n}\n`.repeat(24),
  });
  const turns = 2 * Math.round(bytes / JSON.stringify(turn(0)).length / 2);
  return Array.from({ length: turns }, (_, i) => turn(i));
}
