import { FakeProvider, type SeenRequest } from '../../apps/fake-provider/src';
import { sdkClients } from './clients';
import { Deployment, type Backend } from './deployment';
import type { Launch } from './gateway';

const providers: FakeProvider[] = [];
afterAll(() => Promise.all(providers.map((provider) => provider.close())));

/** A separate fake provider, with the requests that it has received. */
export async function startFake() {
  const seen: SeenRequest[] = [];
  const provider = new FakeProvider({ onRequest: (request) => seen.push(request) });
  providers.push(provider);
  const origin = await provider.listen(0);
  return { provider, seen, origin, config: { type: 'openai', base_url: `${origin}/v1`, api_key: 'sk-fake' } };
}

export type Fake = Awaited<ReturnType<typeof startFake>>;

/** Creates a key, and SDK clients that use it on each replica. Resolves once the key works on all of them. */
export async function tenant(d: Deployment, fields: object = {}) {
  const { id, key } = await d.key(fields);
  const [first, last] = [d.first, d.last].map(({ url }) => sdkClients(url, key));
  return { id: id as string, key: key as string, ...last!, first: first! };
}

export async function startOn(backend: Backend, launch: (a: Fake, b: Fake) => Launch) {
  const [a, b] = await Promise.all([startFake(), startFake()]);
  return { a, b, d: await Deployment.start(backend, launch(a, b)) };
}

/** Returns the status and code with which an SDK's call was refused. */
export const refused = (call: Promise<unknown>) =>
  call.then(
    () => 'accepted',
    ({ status, code }) => `${status} ${code}`,
  );
