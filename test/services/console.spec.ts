import { hash } from 'node:crypto';
import { seriesContract } from '../contract/series';
import { signInsContract } from '../contract/sign-ins';
import { MASTER_KEY } from '../support/gateway';
import { sharedBackend } from './shared-backend';

const { backend: SHARED, servers } = sharedBackend();

describe('sessions in PostgreSQL', () => {
  const { browser, schema } = signInsContract(SHARED);

  test('the table holds no secret, nothing expired, and at most 100 for a person', async () => {
    const table = `${schema()}.sign_ins`;
    await servers.postgres
      .query(`insert into ${table} select 'old' || n, '', 'master_key', 'master', '', '[]', 'admin', null, n,
      case when n > 140 then 1 else 9e12 end from generate_series(1, 150) as n`);
    const one = await browser().withMasterKey(`${MASTER_KEY}-new`);
    const token = one.cookies.get('sluice_sign_in')!;
    const rows = await servers.postgres.query(`select * from ${table} where person = 'master'`);
    expect([rows.length, rows.filter(({ expires_at }) => Number(expires_at) === 1)]).toEqual([100, []]);
    expect(
      [hash('sha256', token), token, one.csrf, MASTER_KEY].map((text) => JSON.stringify(rows).includes(text)),
    ).toEqual([true, false, false, false]);
  });
});

describe('a series in PostgreSQL', () => seriesContract(SHARED));
