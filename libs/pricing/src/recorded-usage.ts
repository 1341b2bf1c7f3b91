import type { CostEntry, Medium, Price, Usage } from '@sluice/core';

const MEDIA: ReadonlyMap<string, Medium> = new Map([
  ['image_input', 'imageInput'],
  ['audio_input', 'audioInput'],
  ['video_input', 'videoInput'],
  ['audio_cache_read', 'audioCacheRead'],
  ['image_cache_read', 'imageCacheRead'],
  ['image_output', 'imageOutput'],
  ['audio_output', 'audioOutput'],
  ['video_output', 'videoOutput'],
]);

const COUNTED = ['input', 'cache_read', 'cache_write', 'output', 'reasoning', 'request', 'long_context'];

/**
 * Completes usage whose detail was not recorded from its cost lines. Returns `undefined` if a line shows something that
 * cannot be rebuilt, such as a call to another model.
 */
export function withCostLines(counts: Usage, lines: readonly CostEntry[]): Usage | undefined {
  const media: Partial<Record<Medium, number>> = {};
  let cacheWriteHour = 0;
  for (const { item, quantity, model } of lines) {
    const medium = MEDIA.get(item);
    const isCounted =
      COUNTED.includes(item) ||
      item.startsWith('tier:') ||
      item === counts.units?.name ||
      Object.hasOwn(counts.tools ?? {}, item);
    if (model !== undefined) return undefined;
    if (medium !== undefined) media[medium] = (media[medium] ?? 0) + (quantity ?? 0);
    else if (item === 'cache_write_hour') cacheWriteHour += quantity ?? 0;
    else if (!isCounted) return undefined;
  }
  return { ...counts, media, cacheWriteHour };
}

/** True if the cost at this price depends on something that usage with no recorded detail does not show. */
export function needsDetail(usage: Usage, price: Price, hasCostLines: boolean): boolean {
  const { media = {} } = price;
  const differs = (medium: Medium): boolean => {
    const ordinary = medium.endsWith('CacheRead')
      ? price.cacheRead
      : medium.endsWith('Input')
        ? price.input
        : price.output;
    return media[medium] !== undefined && media[medium] !== ordinary && usage.media?.[medium] === undefined;
  };
  // Cost lines show all media except pictures and video that were billed as text.
  if (hasCostLines) return differs('imageInput') || differs('videoInput');
  const hasLifetimes = price.cacheWriteHour !== price.cacheWrite || Object.keys(price.cacheWriteTtl ?? {}).length > 0;
  return [...MEDIA.values()].some(differs) || (usage.cacheWrite > 0 && hasLifetimes);
}
