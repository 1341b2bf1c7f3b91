import type { Secret } from '@sluice/core';
import type { RE2JS } from 're2js';

export const PII_KINDS = ['email', 'phone', 'card', 'iban'] as const;

export type Side = 'input' | 'output';

interface Common {
  readonly name: string;
  readonly action: 'block' | 'redact' | 'record';
  readonly sides: readonly Side[];
  /** A digest of its settings. A cached answer is good only while that stays the same. */
  readonly fingerprint: string;
}

interface Outside {
  readonly timeout: number;
  readonly onFailure: 'allow' | 'block';
  /** How many characters of a stream go into one check. */
  readonly window: number;
}

export type GuardrailConfig = Common &
  (
    | { readonly type: 'pii'; readonly kinds: readonly (typeof PII_KINDS)[number][] }
    | { readonly type: 'secrets' }
    | {
        readonly type: 'pattern';
        readonly patterns: readonly RE2JS[];
        readonly replacement: string;
        /** The longest match that is sure to be found whole. */
        readonly window: number;
      }
    | { readonly type: 'length'; readonly maxCharacters: number }
    | { readonly type: 'system-prompt'; readonly text: string }
    | (Outside & {
        readonly type: 'webhook';
        readonly url: Secret;
        readonly headers: ReadonlyMap<string, Secret>;
        readonly ca: string | undefined;
        readonly proxy: Secret | undefined;
      })
    | (Outside & {
        readonly type: 'moderation';
        readonly model: string;
        /** Absent means any that the model flags. */
        readonly categories: readonly string[] | undefined;
      })
  );

export type GuardrailOf<Type extends GuardrailConfig['type']> = Extract<GuardrailConfig, { type: Type }>;
