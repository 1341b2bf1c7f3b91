import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newRequestId } from '@sluice/core';
import { Deployment, type Backend } from '../support/deployment';
import { Upstream } from '../support/upstream';
import { eventually } from '../support/wait';

const DAY = 86_400_000;
const day = Math.floor(Date.now() / DAY - 3) * DAY;
const iso = (time: number) => new Date(time).toISOString();
const SEARCHED = 100_000;

const at = (provider: string, model: string, outcome = 'ok') => ({ provider, model, outcome });
const line = (time: number, fields: object, ...attempts: object[]) =>
  JSON.stringify({
    ...{ time: iso(time), id: newRequestId(time), endpoint: 'chat', key_id: 'past', model: 'm' },
    ...{ status: 200, outcome: 'ok', duration_ms: 5, ...fields, attempts },
  });

const PAST = [
  line(day + 1, { client_request_id: 'rescued', tags: ['x', 'y'] }, at('a', 'one', 'provider'), at('b', 'two')),
  line(day + 2, { client_request_id: 'failed', outcome: 'error', status: 502 }, at('a', 'two', 'timeout')),
  line(day + 3, { client_request_id: 'cancelled', outcome: 'cancelled' }, at('a', 'one', 'cancelled')),
  line(day + 4, { client_request_id: 'served', model: 'Big_100%', tags: ['x'] }, at('a', 'one')),
];

export function searchesContract(backend: Backend) {
  let d: Deployment;
  let upstream: Upstream;
  const found = async (query: string) =>
    (await d.admin(`GET requests?from=${iso(day)}&to=${iso(day + DAY)}&${query}`)).data.map(
      (row: any) => row.client_request_id,
    );
  const plant = (name: string, lines: string[]) => {
    const folder = join(d.last.cwd, '.sluice/journal');
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `000000000${name}.jsonl`), ['{"sluice_journal":1}', ...lines, ''].join('\n'));
  };

  beforeAll(async () => {
    upstream = await Upstream.start();
    const config = { providers: { a: upstream.provider('a') }, models: { m: { targets: [{ provider: 'a' }] } } };
    d = await Deployment.start(backend, { config });
    await d.restart('SIGTERM', () =>
      plant('900', [...PAST, ...Array.from({ length: SEARCHED }, (_, i) => line(day + DAY + i, { key_id: 'bulk' }))]),
    );
    await eventually(async () => expect((await d.admin('GET usage')).requests).toBe(PAST.length + SEARCHED), 60_000);
  }, 90_000);
  afterAll(() => d.stop());

  test('a failed attempt is found at its own provider and model, even if a fallback answered', async () => {
    expect(await found('attempt=failed')).toEqual(['failed', 'rescued']);
    expect(await found('attempt=failed&provider=a&target_model=one')).toEqual(['rescued']);
    expect(await found('attempt=failed&target_model=two')).toEqual(['failed']);
    expect(await found('attempt=failed&provider=b')).toEqual([]);
  });

  test('part of a model name matches in any case, and has no wildcards', async () => {
    expect(await found('model_contains=bIG')).toEqual(['served']);
    expect(await found('model_contains=%25')).toEqual(['served']);
    expect(await found('model_contains=b_g')).toEqual([]);
  });

  test('a search with no index says where it stopped, and its cursor continues from there', async () => {
    const first = await d.admin('GET requests?status=502');
    expect(first).toMatchObject({ data: [], searched_back_to: iso(day + DAY) });
    const rest = await d.admin(`GET requests?status=502&cursor=${first.next_cursor}`);
    expect(rest).toMatchObject({ data: [{ status: 502 }], searched_back_to: null, next_cursor: null });
    expect((await d.admin('GET requests?status=502&key_id=past')).data).toHaveLength(1);
  });

  test('untagged requests are a group on request, and each row of a CSV gives the time that it covers', async () => {
    const range = `from=${iso(day)}&to=${iso(day + DAY)}`;
    const groups = async (query: string) =>
      (await d.admin(`GET usage?${range}&group_by=tag&${query}`)).data.map((row: any) => `${row.tag} ${row.requests}`);
    expect(await groups('')).toEqual(['x 2', 'y 1']);
    expect(await groups('untagged=include')).toEqual(['null 2', 'x 2', 'y 1']);
    expect(await groups('untagged=only')).toEqual(['null 2']);
    for (const query of ['untagged=include', 'untagged=only&tag=x'])
      expect(await d.admin(`GET usage?${query}`)).toMatchObject({ http: 400, error: { param: 'untagged' } });
    const csv = async (period: string) =>
      (await d.first.send(`/admin/v1/usage?${range}&format=csv&group_by=${period}`)).text();
    expect(await csv('day')).toContain(`,${iso(day)},${iso(day + DAY)},false\r\n`);
    expect(await csv('month')).toContain(`,${iso(day)},${iso(day + DAY)},true\r\n`);
  });

  test("a team admin learns no other team's name from the list of teams or from a key that moved", async () => {
    const [own, other] = [await d.team(), await d.team()];
    const [lead, moved] = [await d.key({ team: own, role: 'team_admin' }), await d.key({ team: own })];
    await d.outcome(moved.key);
    await d.usage(`key_id=${moved.id}`, { requests: 1 });
    await d.admin(`PATCH keys/${moved.id}`, { team: other });
    const report = `GET usage?key_id=${moved.id}&group_by=key`;
    expect((await d.admin(report)).data).toMatchObject([{ key_team: other }]);
    expect((await d.admin(report, undefined, lead.key)).data).toMatchObject([{ key_team: null }]);
    expect((await d.admin('GET usage/teams', undefined, lead.key)).data).toEqual([{ name: own }]);
  });

  test('a feed finds a request that began long ago and was stored late, and not those that ended earlier', async () => {
    const { next_since } = await d.admin('GET requests');
    const fields = { client_request_id: 'slow', duration_ms: 600_000 };
    await d.restart('SIGKILL', () => plant('950', [line(Date.now() - 600_000, fields)]));
    await eventually(async () =>
      expect((await d.admin(`GET requests?key_id=past&since=${next_since}`)).data).toMatchObject([fields]),
    );
    expect(await d.admin('GET requests?since=yesterday')).toMatchObject({ http: 400, error: { param: 'since' } });
  });
}
