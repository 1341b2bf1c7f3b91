import type { Secret } from '@sluice/core';
import { networkFor, type NetworkContext } from '../network/network-context';
import type { Settings } from './settings';

export interface WebhookConfig {
  /** The URL is a secret because it often contains a token. */
  readonly url: Secret;
  /** Only a Slack webhook may have none. */
  readonly secret: Secret | undefined;
  readonly format: Settings['alertWebhookFormat'];
  readonly ca: string | undefined;
  readonly proxy: Secret | undefined;
}

export type Webhooks = Readonly<Record<'alert' | 'export', WebhookConfig | undefined>>;

const MIN_SECRET_LENGTH = 16;

export function readWebhooks(
  { alertWebhookUrl, alertWebhookFormat, exportWebhookUrl, webhookSecret: secret }: Settings,
  context: NetworkContext,
  problems: string[],
): Webhooks {
  const text = secret?.reveal() ?? '';
  const signedUrl = exportWebhookUrl ?? (alertWebhookFormat === 'slack' ? undefined : alertWebhookUrl);
  if (signedUrl !== undefined && text.length < MIN_SECRET_LENGTH)
    problems.push(`SLUICE_WEBHOOK_SECRET: expected at least ${MIN_SECRET_LENGTH} characters, to sign webhooks with`);
  if (text.startsWith('whsec_') && !/^whsec_[A-Za-z\d+/]+=*$/.test(text))
    problems.push('SLUICE_WEBHOOK_SECRET: expected base64 after whsec_');
  const read = (url: Secret | undefined, format: WebhookConfig['format']): WebhookConfig | undefined =>
    url && { format, url, secret, ...networkFor(url.reveal(), context) };
  return { alert: read(alertWebhookUrl, alertWebhookFormat), export: read(exportWebhookUrl, 'standard') };
}
