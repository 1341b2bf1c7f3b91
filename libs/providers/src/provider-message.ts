import type { ByteList, FailureKind, ProviderMessage } from '@sluice/core';
import type { FailureSource } from './classify-failure';
import { quotesRequest } from './quotes-request';

const MAX_LENGTH = 500;
/** How much of a message is searched for credentials. */
const MAX_SEARCHED = 4 * MAX_LENGTH;

/** The statuses at which a failure of each kind concerns the provider or the account, and not the request. */
const IMPERSONAL: Partial<Record<FailureKind, readonly number[]>> = {
  misconfigured: [401, 402, 404, 405, 429],
  not_found: [404],
  rate_limit: [429],
  timeout: [408, 504],
  provider: [502, 503, 529],
};

/** A proxy may append the request to any error, as JSON or as a Python value. */
const STRUCTURE = /[{[]\s*\\*["'{]/;

const WORD = /[\w*+/=~-]+(?:(?:\.+|…)[\w*+/=~-]+)*/g;
/** Providers quote a key that they refuse with its middle masked, so it cannot be found by its value. */
const CREDENTIAL = /^(?:sk-|[gx]sk_|xai-|AIza|A[KS]IA|ya29\.|eyJ)|\*\*\*|\w(?:\.\.\.|…)\w|[A-Za-z\d]{32}/;

/** Prepares a provider's error message for storage. `sent` is the request that the provider failed. */
export function providerMessage(
  provider: Pick<FailureSource, 'scrub'>,
  message: string,
  kind: FailureKind,
  status: number,
  sent: { readonly model: string; readonly body: ByteList | undefined },
): ProviderMessage | undefined {
  const scrubbed = provider.scrub(message);
  const line = scrubbed
    .slice(0, MAX_SEARCHED)
    .replace(WORD, (word) => (CREDENTIAL.test(word) ? '[redacted]' : word))
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  if (line === '') return undefined;
  const isCut = line.length > MAX_LENGTH || scrubbed.length > MAX_SEARCHED;
  return {
    text: (isCut ? `${line.slice(0, MAX_LENGTH - 1)}…` : line).toWellFormed(),
    isContent:
      !IMPERSONAL[kind]?.includes(status) ||
      STRUCTURE.test(line) ||
      (sent.body !== undefined && quotesRequest(scrubbed.slice(0, MAX_SEARCHED), sent.body, sent.model)),
  };
}
