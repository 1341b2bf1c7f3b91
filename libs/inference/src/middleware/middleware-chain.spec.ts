import { ENDPOINTS, type Endpoint } from '@sluice/core';
import type { Middleware } from './middleware';
import { MiddlewareChain } from './middleware-chain';

/** Adds its name to the request on the way in, and to the response on the way out. */
function tagging(name: string, overrides: Partial<Middleware> = {}): Middleware {
  return {
    appliesTo: () => true,
    handle: async (_call, routed: any, next) =>
      `${(await next({ ...routed, path: routed.path + name })) as string}${name}`,
    ...overrides,
  };
}

function run(all: Middleware[], endpoint: Endpoint = 'chat') {
  const chain = new MiddlewareChain({ run: (_call: unknown, { path }: any) => Promise.resolve(`${path}|`) } as any);
  chain.compose(all);
  return chain.run({ endpoint: ENDPOINTS[endpoint] } as any, { path: '' } as any);
}

test('middleware sees the request in list order, and the response in the opposite order', async () => {
  expect([await run([]), await run([tagging('a'), tagging('b'), tagging('c')])]).toEqual(['|', 'abc|cba']);
});

test('whether middleware applies is decided on the request as earlier middleware left it', async () => {
  const afterA = tagging('b', { appliesTo: (_call, routed: any) => routed.path === 'a' });
  expect([await run([afterA]), await run([tagging('a'), afterA])]).toEqual(['|', 'ab|ba']);
});

test('middleware is left out of the lists of endpoints that it does not serve', async () => {
  const all = [tagging('a', { servesEndpoint: ({ isCacheable }) => isCacheable })];
  expect([await run(all, 'embeddings'), await run(all, 'files')]).toEqual(['a|a', '|']);
});

test('middleware that responds or refuses by itself keeps the rest from running', async () => {
  const responds = tagging('', { handle: () => Promise.resolve('hit') });
  const refuses = tagging('', { handle: () => Promise.reject(new Error('blocked')) });
  expect(await run([tagging('a'), responds, refuses])).toBe('hita');
  await expect(run([tagging('a'), refuses, responds])).rejects.toThrow('blocked');
});
