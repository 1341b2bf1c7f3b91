import type { Endpoint } from '@sluice/core';
import type { Side } from '@sluice/config';

/** What an outside service is asked about. */
export interface Submission {
  readonly on: Side;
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
  /** What it objects to. Empty if all is well. */
  readonly categories: readonly string[];
  /** One for each text that it was given. */
  readonly texts?: readonly string[];
}

/** A check that could not be made. Its message is one word, and holds no URL or text. */
export class CheckFailure extends Error {
  constructor(
    cause: string,
    /** False if the gateway was full or the service refused this text. A client can cause both, so neither is allowed through. */
    readonly isOutage = true,
  ) {
    super(cause);
  }
}

/** Gives a moderation model's JSON for these texts, or rejects. The pipeline makes the call. */
export type Moderate = (model: string, texts: readonly string[], timeout: number) => Promise<unknown>;

/** Categories reach the ledger, the log and the client, so they are kept to short labels. */
export function toCategories(names: readonly unknown[]): string[] {
  const labels = names.filter((name): name is string => typeof name === 'string' && /^[\w./-]{1,64}$/.test(name));
  return labels.length === 0 ? ['flagged'] : [...new Set(labels)].slice(0, 16);
}
