import type { ModelRules } from '@sluice/core';
import type { Input } from '../json/json-input';
import { isBlank } from '../json/source-text';
import type { CacheMarker, Conversation } from './conversation';

interface Markable {
  readonly type?: string;
  cache?: CacheMarker;
}

/** Reads a cache marker in OpenAI's form or in Anthropic's, which Chat clients also use. */
export function readCacheMarker(markable: Input): CacheMarker | undefined {
  if (markable.has('prompt_cache_breakpoint')) return { ttl: undefined };
  const control = markable.object('cache_control');
  return control && { ttl: control.string('ttl') };
}

/** Copies the cache marker of `source`, if any, to a part. */
export function marked<Part extends Markable>(part: Part, source: Input): Part {
  const cache = readCacheMarker(source);
  if (cache !== undefined) part.cache = cache;
  return part;
}

export function cacheControl(marker: CacheMarker | undefined): object | undefined {
  return marker && { type: 'ephemeral', ttl: marker.ttl };
}

/** Keeps cache markers only if the model accepts them. A marker on the whole request moves to the last part. */
export function placeCacheMarkers(conversation: Conversation, rule: ModelRules['promptCache']): void {
  const markables: Markable[] = [...conversation.tools];
  for (const turn of conversation.turns) {
    for (const part of turn.parts) {
      if (part.type === 'result') {
        for (const inner of part.content) [part.cache, inner.cache] = [inner.cache ?? part.cache, undefined];
      }
      if (part.type !== 'reasoning' && (part.type !== 'text' || part.cache || !isBlank(part.text)))
        markables.push(part);
    }
  }
  const hasAny = conversation.cache !== undefined || markables.some((markable) => markable.cache !== undefined);
  if (rule === 'none') {
    if (hasAny) conversation.dropped.add('cache_control');
    for (const markable of hasAny ? markables : []) markable.cache = undefined;
    return;
  }
  const atEnd = conversation.cache ?? (rule === 'auto' && !hasAny ? { ttl: undefined } : undefined);
  const last = markables.at(-1);
  if (atEnd !== undefined && last !== undefined) last.cache ??= atEnd;
}
