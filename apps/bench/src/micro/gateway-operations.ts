import { once } from 'node:events';
import { connect, type AddressInfo } from 'node:net';
import { ConfigStore } from '@sluice/config';
import { Router, type RequestScope } from '@sluice/routing';
import { register } from 'prom-client';
import { createGateway } from '../../../gateway/src';
import { KEY } from '../target';
import { SMALL_CHAT, type Operation } from './library-operations';

const MODELS = 20;

/** Returns the operations that need a complete gateway, which is started inside this process. */
export async function gatewayOperations(providerUrl: string): Promise<Operation[]> {
  const targets = ['a', 'b', 'c'].map((model, i) => ({
    provider: 'fake',
    model,
    weight: i + 1,
    price: { input: 1, output: 2 },
  }));
  const models = Object.fromEntries(Array.from({ length: MODELS }, (_, i) => [`model-${i}`, { targets }]));
  process.env.SLUICE_MASTER_KEY = KEY;
  process.env.SLUICE_CONFIG_INLINE = JSON.stringify({
    providers: { fake: { type: 'openai', base_url: providerUrl } },
    models,
  });
  const app = await createGateway({});
  await app.listen(0, '127.0.0.1');
  const { port } = app.getHttpServer().address() as AddressInfo;
  for (const model of Object.keys(models)) await (await createClient(port, model))();

  const router = app.get(Router);
  const { settings } = app.get(ConfigStore).current;
  const scope: RequestScope = {
    settings,
    stream: false,
    isUnmetered: false,
    affinity: { key: undefined, issuer: undefined },
    committed: false,
    aborted: undefined,
    deadline: Infinity,
    expectedCost: () => undefined,
    wait: () => Promise.resolve(),
  };
  const room = { queue: (): Promise<never> => Promise.reject(new Error('No target has a quota.')) };
  const call = await createClient(port, 'model-0');
  return [
    {
      name: 'routing: pick one of three targets',
      batch: 1000,
      run: async () => router.run(router.resolve('model-0'), scope, () => Promise.resolve(), room),
    },
    { name: "whole request: a small chat, with the provider's time", batch: 100, run: async () => call() },
    { name: `metrics: the page for ${MODELS} models`, batch: 1, run: async () => register.metrics() },
  ];
}

/** Creates a minimal HTTP client, so that almost all the measured allocations are the gateway's. */
async function createClient(port: number, model: string): Promise<() => Promise<void>> {
  const body = JSON.stringify({ ...SMALL_CHAT, model });
  const request = Buffer.from(
    `POST /v1/chat/completions HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer ${KEY}\r\ncontent-length: ${body.length}\r\n\r\n${body}`,
  );
  const buffer = Buffer.alloc(65_536);
  let onResponse = (): void => undefined;
  const callback = (length: number): boolean => {
    if (!buffer.toString('latin1', 0, 12).endsWith(' 200')) throw new Error(buffer.toString('utf8', 0, length));
    onResponse();
    return true;
  };
  const socket = connect({ port, host: '127.0.0.1', onread: { buffer, callback } });
  await once(socket, 'connect');
  return () =>
    new Promise((resolve) => {
      onResponse = resolve;
      socket.write(request);
    });
}
