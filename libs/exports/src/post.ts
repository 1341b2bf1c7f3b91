import { createHmac } from 'node:crypto';
import type { WebhookConfig } from '@sluice/config';
import { basicAuthorization, createAgent } from '@sluice/http-client';
import { slackMessage } from './slack-message';

export const POST_TIMEOUT_MS = 15_000;

/**
 * Sends one message, signed as the Standard Webhooks specification says.
 * Returns `undefined` on success, or else a short cause that does not contain the URL.
 */
export async function post(webhook: WebhookConfig, id: string, message: string): Promise<string | undefined> {
  const body = webhook.format === 'slack' ? slackMessage(message) : message;
  const timestamp = `${Math.floor(Date.now() / 1000)}`;
  const url = new URL(webhook.url.reveal());
  const agent = await createAgent(webhook);
  try {
    const response = await agent.request({
      method: 'POST',
      origin: url.origin,
      path: url.pathname + url.search,
      headers: {
        'content-type': 'application/json',
        'webhook-id': id,
        'webhook-timestamp': timestamp,
        'webhook-signature': webhook.secret && sign(webhook.secret.reveal(), `${id}.${timestamp}.${body}`),
        authorization: basicAuthorization(url),
      },
      body,
      signal: AbortSignal.timeout(POST_TIMEOUT_MS),
    });
    await response.body.dump().catch(() => undefined);
    return response.statusCode < 300 ? undefined : `status ${response.statusCode}`;
  } catch (error) {
    const { code, name } = error as NodeJS.ErrnoException;
    return typeof code === 'string' ? code : name;
  } finally {
    await agent.destroy();
  }
}

function sign(secret: string, text: string): string {
  const key = secret.startsWith('whsec_') ? Buffer.from(secret.slice('whsec_'.length), 'base64') : secret;
  return `v1,${createHmac('sha256', key).update(text).digest('base64')}`;
}
