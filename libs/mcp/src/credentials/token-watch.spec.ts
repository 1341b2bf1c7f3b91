import { performance } from 'node:perf_hooks';
import { setImmediate as settle } from 'node:timers/promises';
import type { Principal } from '@sluice/auth';
import type { McpServerConfig } from '@sluice/catalog';
import { bindingOf } from './grant';
import { ServerCredentials } from './server-credentials';
import { TokenWatch } from './token-watch';
import { UserTokens } from './user-tokens';

const server = { name: 'notes', url: 'http://127.0.0.1/mcp', oauth: { grant: 'user' } } as McpServerConfig;
const user = { user_id: 'ann', settings: '{}', created_at: 1, deleted_at: null };
const secret = JSON.stringify({ tokens: { access: 'token', renewAt: 9e15, expiresAt: 9e15 } });
const row = { ...user, server: 'notes', binding: bindingOf(server, user), secret, version: '1' };

afterEach(() => jest.restoreAllMocks());

test('a connection is lost when the database hangs, before the read fails', async () => {
  const now = jest.spyOn(performance, 'now').mockReturnValue(0);
  const find = jest.fn().mockResolvedValue(row);
  const encryption = { decrypt: (text: string) => text };
  const tokens = new UserTokens({ find } as never, {} as never, encryption as never, {} as never);
  const watch = new TokenWatch(new ServerCredentials({} as never, {} as never, tokens), { userId: 'ann' } as Principal);
  const isLostAt = async (time: number): Promise<boolean> => {
    now.mockReturnValue(time);
    const isLost = watch.isAnyLost();
    await settle();
    return isLost;
  };
  watch.add([server]);
  expect([await isLostAt(0), await isLostAt(5000)]).toEqual([false, false]);
  find.mockReturnValue(new Promise(() => undefined));
  expect([await isLostAt(6000), await isLostAt(6700), await isLostAt(6900)]).toEqual([false, false, true]);
  tokens.stop();
});
