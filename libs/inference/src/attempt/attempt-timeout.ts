import { GatewayError, formatDuration } from '@sluice/core';
import { Lease } from '@sluice/routing';
import { idleTimeoutError } from '@sluice/streaming';
import { Call } from '../call/call';

/**
 * Throws if an attempt's first content is overdue. A non-streaming response is silent until it is complete, so the idle
 * timeout applies only to a stream whose headers have not arrived.
 */
export function checkAttemptTimeout(
  { record: { stream }, settings, deadlines }: Pick<Call, 'record' | 'settings' | 'deadlines'>,
  { timeout: configuredMs = Infinity, target }: Pick<Lease, 'timeout' | 'target'>,
  hasHeaders: boolean,
  sentAt: number,
  now: number,
): void {
  // While an upload is still arriving, the delay is the client's, so it does not count towards the provider's timeout.
  const waitedMs = now - Math.max(sentAt, deadlines.receivedAt ?? now);
  if (stream && !hasHeaders && waitedMs >= settings.streamIdleTimeout)
    throw idleTimeoutError(settings.streamIdleTimeout);
  const timeoutMs = Math.min(configuredMs, deadlines.attemptTimeoutMs ?? Infinity);
  if (waitedMs < timeoutMs) return;
  const [code, what] = stream ? ['first_token_timeout', 'content'] : ['answer_timeout', 'response'];
  const message = `The provider "${target.config.provider.name}" sent no ${what} within ${formatDuration(timeoutMs)}.`;
  // A client's own short timeout must not count against the target's health.
  throw new GatewayError({ kind: 'timeout', status: 504, code, message, inconclusive: timeoutMs < configuredMs });
}
