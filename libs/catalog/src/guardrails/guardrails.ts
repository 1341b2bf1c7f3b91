import type { Secret } from '@sluice/core';
import type { RE2JS } from 're2js';

export const PII_KINDS = ['email', 'phone', 'card', 'iban'] as const;

export type GuardrailStage = 'input' | 'output';

interface GuardrailBase {
  readonly name: string;
  readonly action: 'block' | 'redact' | 'record';
  readonly sides: readonly GuardrailStage[];
  /** A digest of the guardrail's settings. A cached response is valid only while the digest stays the same. */
  readonly fingerprint: string;
}

interface ExternalGuardrail {
  readonly timeout: number;
  readonly onFailure: 'allow' | 'block';
  /** The number of a stream's characters that go into one check. */
  readonly window: number;
}

export type GuardrailConfig = GuardrailBase &
  (
    | { readonly type: 'pii'; readonly kinds: readonly (typeof PII_KINDS)[number][] }
    | { readonly type: 'secrets' }
    | {
        readonly type: 'pattern';
        readonly patterns: readonly RE2JS[];
        readonly replacement: string;
        /** The length of the longest match that is sure to be found in full. */
        readonly window: number;
      }
    | { readonly type: 'length'; readonly maxCharacters: number }
    | { readonly type: 'system-prompt'; readonly text: string }
    | (ExternalGuardrail & {
        readonly type: 'webhook';
        readonly url: Secret;
        readonly headers: ReadonlyMap<string, Secret>;
        readonly ca: string | undefined;
        readonly proxy: Secret | undefined;
      })
    | (ExternalGuardrail & {
        readonly type: 'moderation';
        readonly model: string;
        /** The categories that count. If absent, any category that the model flags counts. */
        readonly categories: readonly string[] | undefined;
      })
  );

export type GuardrailOf<Type extends GuardrailConfig['type']> = Extract<GuardrailConfig, { type: Type }>;
