import type { ErrorReport } from '@sluice/dialects';

/** The words with which vendors refer to their content filters, guardrails and safety settings. */
const SAFETY = new RegExp(
  [
    'guardrail|model.?armor|moderat|safety|unsafe|safeguard|responsible.?ai|jailbreak|prompt.?(?:shield|injection|attack)',
    'content.?(?:filter|management|polic)|(?:usage|use|cyber|bio).?(?:polic|guideline)|policy.?violation|violat(?:es|ed|ing)',
    'flagged|blocked|block.?list|filtered|prohibited|harmful|harm_|inappropriate|(?<![a-z-])sensitive|high.risk|exists risk',
    'invalid_prompt|data.?inspection|recitation|敏感|不安全|违规',
  ].join('|'),
  'i',
);

/**
 * Returns true if an error may come from a content filter or a guardrail, or be about a safety setting. The test is
 * broad on purpose: a wrong match only costs a fallback, whereas a miss would route around the filter.
 */
export function mayConcernSafety({ message, code, type, param, body }: ErrorReport): boolean {
  // Azure names its filter only in a nested error.
  return SAFETY.test(JSON.stringify([message, code, type, param, body?.error]));
}
