import type { GuardrailOf } from '@sluice/catalog';
import type { Detector, Match } from './detector';

/**
 * Returns detectors for an operator's patterns. The length of their matches is unknown, so each runs on fixed windows
 * of the text, and a match must start in the first half of a window. That makes the result independent of how the text
 * was split, and keeps the time linear even for a pattern that would scan to the end of the text from every offset.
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
        // Include the preceding character, so that `^` and `\b` work.
        const base = Math.max(next - 1, 0);
        const seen = text.slice(base, middle + window);
        // Testing for a match is much faster than locating one.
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
