import type { Price } from '@sluice/core';
import type { PricedTarget, Prices } from '@sluice/pricing';

/** The smallest request of each kind that shows whether a model works, by endpoint. */
export const PROBES = {
  chat: { messages: [{ role: 'user', content: 'Hi' }], max_completion_tokens: 16 },
  embeddings: { input: 'Hi' },
  rerank: { query: 'Hi', documents: ['Hi'] },
  moderations: { input: 'Hi' },
} as const;

export type ProbeKind = keyof typeof PROBES;

/** The kinds that have no probe need a file or a session, or cost too much for a test. */
export type ModelKind = ProbeKind | 'images' | 'speech' | 'transcriptions' | 'realtime' | 'video';

const BY_NAME: readonly (readonly [RegExp, ModelKind])[] = [
  [/rerank/i, 'rerank'],
  [/embed/i, 'embeddings'],
  [/moderation/i, 'moderations'],
  [/realtime/i, 'realtime'],
  [/whisper|transcribe/i, 'transcriptions'],
  [/\btts\b/i, 'speech'],
  [/dall-e|gpt-image|imagen/i, 'images'],
  [/\b(?:sora|veo)\b/i, 'video'],
];

export function isProbeKind(kind: string): kind is ProbeKind {
  return Object.hasOwn(PROBES, kind);
}

/** Tells a model's kind from its name or else from what it is billed for, since no source states the kind. */
export function kindOfModel(target: PricedTarget, prices: Prices): ModelKind {
  const { provider, pricedAs = target.model } = target.config;
  const named = BY_NAME.find(([pattern]) => pattern.test(`${target.model} ${pricedAs}`));
  if (named !== undefined) return named[1];
  const now = Date.now();
  const price = prices.listed(provider, pricedAs, now) ?? prices.of(target, now);
  return (price && kindOfPrice(price)) ?? (provider.type === 'voyage' ? 'embeddings' : 'chat');
}

function kindOfPrice({ units, input, output, request }: Price): ModelKind | undefined {
  if (units?.images !== undefined) return 'images';
  if (units?.characters !== undefined) return 'speech';
  if (units?.seconds !== undefined) return 'transcriptions';
  if (output !== undefined) return undefined;
  return input > 0 ? 'embeddings' : request > 0 ? 'rerank' : undefined;
}
