import type { GuardrailStage } from '@sluice/catalog';
import type { Endpoint } from '@sluice/core';

/** The texts that an external guardrail is asked to check, and facts about their request. */
export interface Submission {
  readonly on: GuardrailStage;
  readonly texts: readonly { readonly path: string; readonly text: string }[];
  readonly request: {
    readonly id: string;
    readonly endpoint: Endpoint;
    readonly model: string | undefined;
    readonly keyId: string | undefined;
    readonly team: string | undefined;
    readonly endUser: string | undefined;
  };
}

export interface Verdict {
  /** The categories that the guardrail flagged. Empty if it flagged nothing. */
  readonly categories: readonly string[];
  /** The redacted texts, one for each text that was submitted. */
  readonly texts?: readonly string[];
}

/** An external guardrail gave no verdict. The message is one word, and holds no URL or client text. */
export class ExternalGuardrailError extends Error {
  constructor(
    cause: string,
    /**
     * False if the gateway was overloaded or the service refused this text. A client can cause either case, so neither
     * fails open.
     */
    readonly isOutage = true,
  ) {
    super(cause);
  }
}

/** Makes an internal call to a moderation model and returns its JSON, or rejects. */
export type Moderate = (model: string, texts: readonly string[], timeout: number) => Promise<unknown>;

/** Categories reach the ledger, the log and the client, so they are kept to short labels. */
export function toCategories(names: readonly unknown[]): string[] {
  const labels = names.filter((name): name is string => typeof name === 'string' && /^[\w./-]{1,64}$/.test(name));
  return labels.length === 0 ? ['flagged'] : [...new Set(labels)].slice(0, 16);
}
