export interface Message {
  readonly role: string;
  readonly content: string;
}

/** The history of the `agent` case, as `k6/lib/operations.js` makes it: turns of source code, about `bytes` in all. */
export function conversation(bytes: number): Message[] {
  const turn = (i: number): Message => ({
    role: i % 2 ? 'assistant' : 'user',
    content: `export function step${i % 10}(name) {\n  return greet("café", name); // as reviewed\n}\n`.repeat(24),
  });
  const turns = 2 * Math.round(bytes / JSON.stringify(turn(0)).length / 2);
  return Array.from({ length: turns }, (_, i) => turn(i));
}
