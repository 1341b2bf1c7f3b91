import 'reflect-metadata';
import { Principal } from '@sluice/auth';
import { toPolicy } from '@sluice/config';
import { createAccount } from '@sluice/core';
import { RequestsController } from '../requests/requests.controller';
import { ledgerFilter } from './ledger-filter';

const member = (kind: 'user' | 'key') =>
  new Principal('session', [createAccount(kind, 'ann', 'ann', toPolicy({}))], { role: 'member' });
const teams = { named: (items: unknown) => items } as any;

test("a member's reports are confined to their user, and a member with no user gets none", async () => {
  expect(await ledgerFilter(member('user'), { key_id: 'of-bob' }, teams)).toMatchObject({ user: 'ann' });
  await expect(ledgerFilter(member('user'), { user: 'bob' }, teams)).rejects.toMatchObject({ code: 'other_user' });
  await expect(ledgerFilter(member('key'), {}, teams)).rejects.toMatchObject({ code: 'other_user' });
});

test("a member cannot read another's request", async () => {
  const reports = { request: (user: string) => ({ user: user || null, team: null }) } as any;
  const controller = new RequestsController(reports, undefined as any, undefined as any, teams);
  expect(await controller.show(member('user'), 'ann')).toMatchObject({ user: 'ann' });
  for (const other of ['bob', ''])
    await expect(controller.show(member('user'), other)).rejects.toMatchObject({ status: 404 });
});

test('an email address in place of a user id is an error, and not an empty report', () =>
  expect(ledgerFilter(member('user'), { user: 'ann@example.com' }, teams)).rejects.toMatchObject({
    status: 400,
    message: expect.stringContaining('not an email address'),
  }));
