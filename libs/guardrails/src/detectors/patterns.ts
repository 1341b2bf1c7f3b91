import type { GuardrailOf } from '@sluice/config';
import type { Detector, Match } from './detector';

/**
 * An operator's patterns. Nobody knows how long their matches can be, so each is run on fixed windows of the text:
 * a match must start in the first half of one. That makes the result the same however the text arrives, and keeps
 * the time linear even for a pattern that would look to the end of the text from every place.
 */
export function patternDetectors({ patterns, replacement, window }: GuardrailOf<'pattern'>): Detector[] {
  return patterns.map((pattern) => ({
    kind: 'pattern',
    replacement,
    shortest: 1,
    search(text, from, isFinal, offset) {
      const matches: Match[] = [];
      let next = from;
      while (next < text.length) {
        const middle = next + window - ((offset + next) % window);
        if (middle + window > text.length && !isFinal) break;
        // One character before it, for `^` and `\b`.
        const base = Math.max(next - 1, 0);
        const seen = text.slice(base, middle + window);
        // Asking whether there is a match is far quicker than asking where.
        if (!pattern.test(seen)) {
          next = Math.min(middle, text.length);
          continue;
        }
        const matcher = pattern.matcher(seen);
        const start = matcher.find(next - base) ? base + matcher.start() : Infinity;
        if (start < middle && base + matcher.end() > start) matches.push({ start, end: base + matcher.end() });
        next = start < middle ? Math.max(base + matcher.end(), start + 1) : Math.min(middle, text.length);
      }
      return { matches, next };
    },
  }));
}
