import { createHmac } from 'node:crypto';
import { tlsTrusting, type WebhookConfig } from '@sluice/config';
import { Agent, ProxyAgent, request } from 'undici';

export const POST_TIMEOUT_MS = 15_000;

/** Sends one message, signed as Standard Webhooks are. Gives why it failed, in words that do not hold the URL. */
export async function post(
  { url, secret, ca, proxy }: WebhookConfig,
  id: string,
  body: string,
): Promise<string | undefined> {
  const timestamp = `${Math.floor(Date.now() / 1000)}`;
  const text = secret.reveal();
  const key = text.startsWith('whsec_') ? Buffer.from(text.slice('whsec_'.length), 'base64') : text;
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
  const tls = tlsTrusting(ca);
  const dispatcher =
    proxy === undefined
      ? new Agent({ connect: tls })
      : new ProxyAgent({ uri: proxy.reveal(), requestTls: tls, proxyTls: tls });
  const target = new URL(url.reveal());
  try {
    const user = target.username && `${decodeURIComponent(target.username)}:${decodeURIComponent(target.password)}`;
    const answer = await request(target.origin + target.pathname + target.search, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        'webhook-id': id,
        'webhook-timestamp': timestamp,
        'webhook-signature': `v1,${signature}`,
        ...(user && { authorization: `Basic ${Buffer.from(user).toString('base64')}` }),
      },
      body,
      dispatcher,
      signal: AbortSignal.timeout(POST_TIMEOUT_MS),
    });
    await answer.body.dump().catch(() => undefined);
    return answer.statusCode < 300 ? undefined : `status ${answer.statusCode}`;
  } catch (error) {
    const { code, name } = error as NodeJS.ErrnoException;
    return typeof code === 'string' ? code : name;
  } finally {
    await dispatcher.destroy();
  }
}
