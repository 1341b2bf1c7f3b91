import { bearer, type Deployment } from './deployment';
import type { Gateway } from './gateway';
import { eventually } from './wait';

/** Only output has a price, so a response of 5 tokens costs a cent, and a cap of 5 reserves as much. */
export const CENT_PRICE = { input: 0, output: 2000 };

export const cents = (count: number, more: object = {}) => ({ usd: count / 100, period: 'month', ...more });

export interface Ask {
  readonly model?: string;
  readonly user?: string;
  readonly tags?: string;
}

/** Sends a request that costs a cent. Returns the provider that served it, or the error and the account that refused. */
export async function spendCent(gateway: Gateway, key: string, { model = 'm', user, tags }: Ask = {}) {
  const reply = await gateway.chat(model, { max_tokens: 5, user }, bearer(key, tags ? { 'x-sluice-tags': tags } : {}));
  const { error } = (await reply.json()) as any;
  if (reply.ok) return reply.headers.get('x-sluice-provider');
  return `${reply.status} ${error.code} ${reply.headers.get('x-sluice-refused-by')}`;
}

/** Sends requests one after another, alternating between the replicas. */
export async function spendCents(d: Deployment, count: number, key: string, ask?: Ask) {
  const outcomes = [];
  for (let i = 0; i < count; i++) outcomes.push(await spendCent(d.replicas[i % d.replicas.length]!, key, ask));
  return outcomes;
}

/** Waits until every replica has applied the changes made so far. A replica catches up when it meets a new key. */
export async function propagated(d: Deployment) {
  const { key } = await d.key();
  for (const replica of d.replicas)
    await eventually(async () => expect((await replica.send('/v1/models', undefined, bearer(key))).status).toBe(200));
}
