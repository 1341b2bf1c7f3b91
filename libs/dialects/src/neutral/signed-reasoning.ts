import { isCount, parseObject } from '../json/json-value';

const KINDS = [
  /** Reasoning with no signature. */
  'plain',
  /** Claude's thinking, and its redacted thinking. */
  'thinking',
  'redacted',
  /** A Responses reasoning item. */
  'item',
  /** Gemini's signatures: on the next tool call, on the preceding text, or on a thought. */
  'call',
  'text',
  'thought',
  /** OpenRouter's `reasoning_details`, and the `extra_content` of the next tool call on Google's Chat route. */
  'details',
  'extra',
  /** Claude's or Gemini's own record of a web search. */
  'hosted',
] as const;

/**
 * Everything that a provider needs to get its own reasoning back in a later turn. The client carries it, encoded, between
 * requests, and the gateway neither signs nor encrypts it, so its contents are untrusted.
 */
export interface SignedReasoning {
  /** The id of the destination that issued the reasoning. The reasoning is sent to no other destination. */
  readonly issuer: string;
  readonly kind: (typeof KINDS)[number];
  /** The provider's signature or ciphertext. */
  readonly data: string;
  /** The text that the signature covers. The text is included because some clients keep only the signature field. */
  readonly text?: string;
  /** The provider's ids for this item and the next one, which must be sent back together. */
  readonly id?: string;
  readonly next?: string;
  /**
   * The number of characters and tool calls that preceded the reasoning, for dialects whose messages do not keep that
   * order.
   */
  readonly chars: number;
  readonly calls: number;
}

/** Signed reasoning is encoded as `sluice.1.ISSUER.FACTS.DATA`. No provider's signature has a dot in that position. */
export const REASONING_PREFIX = 'sluice.1.';

export function encodeReasoning({ issuer, data, ...facts }: SignedReasoning): string {
  return `${REASONING_PREFIX}${issuer}.${Buffer.from(JSON.stringify(facts)).toString('base64url')}.${data}`;
}

export function isEncodedReasoning(token: string | undefined): boolean {
  return token?.startsWith(REASONING_PREFIX) ?? false;
}

export function issuerOf(token: string): string {
  return token.slice(REASONING_PREFIX.length).split('.', 1)[0] ?? '';
}

/** Decodes signed reasoning. Returns `undefined` if the text is incomplete, or the gateway did not encode it. */
export function decodeReasoning(token: string | undefined): SignedReasoning | undefined {
  if (token === undefined || !isEncodedReasoning(token)) return undefined;
  const issuer = issuerOf(token);
  const start = REASONING_PREFIX.length + issuer.length + 1;
  const end = token.indexOf('.', start);
  const facts = end === -1 ? undefined : parseObject(Buffer.from(token.slice(start, end), 'base64url').toString());
  const kind = KINDS.find((known) => known === facts?.kind);
  if (facts === undefined || kind === undefined || !isCount(facts.chars) || !isCount(facts.calls)) return undefined;
  const [text, id, next] = [facts.text, facts.id, facts.next].map((fact) =>
    typeof fact === 'string' ? fact : undefined,
  );
  return { issuer, kind, data: token.slice(end + 1), text, id, next, chars: facts.chars, calls: facts.calls };
}
