import { createHash } from 'node:crypto';
import { Deployment, bearer, type Backend } from './deployment';
import { MASTER_KEY } from './gateway';
import { Upstream } from './upstream';

export const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');

/** Only output has a price, so a response of 5 tokens costs $0.01, and this cap reserves as much. */
export const CENT = { max_tokens: 5 };

export async function pricedConfig(more: object = {}) {
  const upstream = await Upstream.start();
  const model = (fields: object = {}) => ({
    targets: [{ provider: 'a', model: 'real', price: { input: 0, output: 2000 } }],
    ...fields,
  });
  return {
    providers: { a: upstream.provider('a') },
    models: { m: model(), other: model(), grouped: model({ groups: ['beta'] }) },
    ...more,
  };
}

/** Calls LiteLLM's routes. A body makes it a POST. Returns the response's fields, with its status as `http`. */
export function litellmCaller(d: Deployment) {
  return async (path: string, body?: object | string, key = MASTER_KEY, headers: object = {}): Promise<any> => {
    const reply = await d.first.send(path, body, bearer(key, headers));
    const answer = (await reply.json()) as object;
    return Array.isArray(answer) ? answer : { ...answer, http: reply.status };
  };
}

export async function startLitellm(backend: Backend, more: object = {}) {
  const d = await Deployment.start(backend, { config: await pricedConfig(more), env: { SLUICE_LITELLM: 'true' } });
  return { d, call: litellmCaller(d) };
}

export type Call = ReturnType<typeof litellmCaller>;

/** Returns how many one-cent requests a key can make, up to ten, and the error that then stops it. */
export async function spendAll(d: Deployment, key: string, model = 'm') {
  for (let count = 0; count < 10; count++) {
    const outcome = await d.outcome(key, model, CENT);
    if (outcome !== 'ok') return `${count} then ${outcome}`;
  }
  return 'no end';
}
