import { appendFileSync, cpSync, existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newRequestId } from '@sluice/core';
import fc from 'fast-check';
import { Deployment, bearer, type Backend } from '../support/deployment';
import { HELLO } from '../support/gateway';
import { Upstream, hang, status } from '../support/upstream';
import { eventually } from '../support/wait';
import { ROLE, say, sse } from '../support/wire';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;

/** A line as version 1 of the journal has it. Later releases must go on reading this. */
export function journalLine(time: number, fields: object = {}) {
  const usage = {
    input_tokens: 10,
    cache_read_tokens: 4,
    cache_write_tokens: 0,
    output_tokens: 5,
    reasoning_tokens: 1,
  };
  return JSON.stringify({
    ...{
      time: new Date(time),
      level: 'info',
      msg: 'request',
      id: newRequestId(time),
      endpoint: 'chat',
      key_id: 'old',
      model: 'm',
    },
    ...{
      stream: false,
      status: 200,
      outcome: 'ok',
      duration_ms: 1.5,
      ...usage,
      usage_estimated: false,
      cost_usd: 0.000000007,
    },
    ...fields,
    attempts: [{ provider: 'a', model: 'm', outcome: 'ok', status: 200, duration_ms: 1 }],
  });
}

export const journalOf = (lines: string[]) => `{"sluice_journal":1}\n${lines.join('\n')}\n`;

export function ledgerContract(backend: Backend) {
  let upstream: Upstream;
  let d: Deployment;
  const folder = (replica = d.last) => join(replica.cwd, '.sluice/journal');
  const plant = (content: string) =>
    d.restart('SIGTERM', () => writeFileSync(join(folder(), '000000000900.jsonl'), content));

  beforeAll(async () => {
    upstream = await Upstream.start();
    d = await Deployment.start(backend, { config: upstream.config });
  });
  afterAll(() => d.stop());

  test('a row says who, what, how and how much, and refused requests have none', async () => {
    const team = await d.team();
    const { id, key } = await d.key({ team, rpm: 2 });
    const headers = {
      'x-sluice-tags': Buffer.from('búsqueda, prod,prod,').toString('latin1'),
      'x-request-id': 'theirs',
    };
    const reply = await d.last.chat('m', { user: 'a\0b\ud800,"attempts":[' }, bearer(key, headers));
    expect(await d.row(reply)).toMatchObject({
      ...{
        key_id: id,
        team,
        end_user: 'a\ufffdb\ufffd,"attempts":[',
        tags: ['búsqueda', 'prod'],
        client_request_id: 'theirs',
      },
      ...{
        model: 'm',
        model_pattern: '*',
        stream: false,
        outcome: 'ok',
        input_tokens: 10,
        output_tokens: 5,
        cost_usd: 0.02,
      },
      ...{ usage_estimated: false, unpriced: false, price_version: expect.stringMatching(/^config:/) },
      attempts: [{ provider: 'a', outcome: 'ok', status: 200 }],
    });
    const lane = upstream.lane({ a: status(500) });
    const message = {
      model: `spare/${lane.model}`,
      max_tokens: 9,
      messages: HELLO,
      metadata: { x: [{}], user_id: 'ann' },
    };
    expect(await d.row(await d.last.send('/v1/messages', message, bearer(key)))).toMatchObject({
      ...{ end_user: 'ann', endpoint: 'messages', cost_usd: null, unpriced: true },
      attempts: [{ outcome: 'provider' }, { provider: 'b', input_tokens: 10, cost_usd: null }],
    });
    expect(await d.outcome(key)).toBe('429 rate_limit_exceeded');
    expect((await d.last.chat('m', {}, bearer(key, { 'x-sluice-tags': 'x'.repeat(65) }))).status).toBe(400);
    await d.restart('SIGTERM');
    expect(await d.admin(`GET usage?team=${team}`)).toMatchObject({
      requests: 2,
      input_tokens: 20,
      cost_usd: 0.02,
      unpriced_requests: 1,
    });
    expect(await d.admin(`GET usage?model=spare/${lane.model}`)).toMatchObject({ requests: 1, cost_usd: null });
    for (const filter of [
      'tag=b%C3%BAsqueda',
      'client_request_id=theirs',
      'end_user=ann',
      `team=${team}&endpoint=chat&status=200&outcome=ok`,
    ])
      expect((await d.admin(`GET requests?${filter}`)).data).toHaveLength(1);
  });

  test('names that no provider knows are summed under their wildcard', async () => {
    const { id, key } = await d.key();
    for (let i = 0; i < 3; i++) await d.outcome(key, upstream.lane(status(404)).model);
    await d.usage(`key_id=${id}&group_by=model`, { data: [{ model: '*', requests: 3, errors: 3, cost_usd: 0 }] });
  });

  test('a crash leaves open requests an estimated row, and finished ones only their own', async () => {
    const { id, key } = await d.key();
    const [streaming, silent] = [
      upstream.lane((response) => sse(response).write(ROLE + say('twenty bytes of text'))),
      upstream.lane(hang),
    ];
    const leaving = new AbortController();
    const [lost, left] = [
      await d.last.chat(streaming.model, { stream: true }, bearer(key)),
      await d.last.chat(streaming.model, { stream: true }, { ...bearer(key), signal: leaving.signal }),
    ];
    void d.last.chat(silent.model, {}, bearer(key)).catch(() => undefined);
    await eventually(() => expect(readFileSync(join(folder(), 'open.jsonl'), 'utf8')).toContain(`"${silent.model}"`));
    leaving.abort();
    await d.last.record(left);
    await d.restart('SIGKILL');
    await d.usage(`key_id=${id}`, { requests: 3, errors: 2, estimated_requests: 3 });
    expect(await d.row(lost)).toMatchObject({
      error_code: 'gateway_lost',
      status: 200,
      output_tokens: 5,
      usage_estimated: true,
    });
    expect(await d.row(left)).toMatchObject({ outcome: 'cancelled' });
    await eventually(() => expect(readdirSync(folder())).toEqual([]));
  });

  test('a journal that is stored twice, torn or damaged counts each request once, and sets the rest aside', async () => {
    const lines = Array.from({ length: 2500 }, (_, i) => journalLine(Date.now() - i, { key_id: 'twice' }));
    const bad = [
      '\0\0\0',
      journalLine(Date.now(), { key_id: 'twice', input_tokens: {} }),
      journalLine(Date.now(), { key_id: undefined }),
    ];
    await d.restart('SIGTERM', () => {
      const file = join(folder(), '000000000001.jsonl');
      writeFileSync(file, journalOf([...lines.slice(0, 700), ...bad, lines[3]!, ...lines.slice(700)]));
      appendFileSync(file, journalLine(Date.now(), { key_id: 'twice' }).slice(0, -40));
      writeFileSync(join(folder(d.first), '000000000002.jsonl'), journalOf(lines.slice(1000)));
      cpSync(join(folder(d.first), '000000000002.jsonl'), join(folder(), '000000000003.jsonl'));
    });
    await eventually(() =>
      expect(d.replicas.flatMap((replica) => readdirSync(folder(replica)))).toEqual(['set-aside.jsonl']),
    );
    expect(await d.admin('GET usage?key_id=twice')).toMatchObject({
      requests: 2500,
      input_tokens: 25_000,
      cost_usd: 0.0000175,
    });
    expect(readFileSync(join(folder(), 'set-aside.jsonl'), 'utf8').split('\n').sort()).toEqual(['', ...bad].sort());
    expect(await d.last.metric('sluice_ledger_rows_total', { outcome: 'set_aside' })).toBe(3);
  });

  test('any report equals the sum of its rows, whatever its edges, groups and pages', async () => {
    const start = Date.now() - (Date.now() % DAY) - 40 * DAY;
    const moment = fc.oneof(...[1, HOUR, DAY].map((unit) => fc.nat((35 * DAY) / unit).map((n) => start + n * unit)));
    const some = (...values: (string | undefined)[]) => fc.constantFrom(...values);
    const rows = fc.sample(
      fc.record({
        time: moment,
        team: some('é', 'Z', 'a', undefined),
        model: some('x', 'y'),
        tags: fc.subarray(['p', 'Q']),
        input_tokens: fc.nat(1e9),
      }),
      600,
    );
    await plant(
      journalOf(
        rows.map(({ time, tags, ...fields }) =>
          journalLine(time, { ...fields, key_id: 'report', tags: tags.length > 0 ? tags : undefined }),
        ),
      ),
    );
    await d.usage('key_id=report', { requests: 600 });
    const iso = (time: number) => new Date(time).toISOString();
    const cuts = { hour: 13, day: 10, month: 7 };
    await fc.assert(
      fc.asyncProperty(
        moment,
        moment,
        fc.constantFrom('hour', 'day', 'month', undefined),
        fc.shuffledSubarray(['team', 'model', 'tag']),
        some('p', undefined),
        async (a, b, unit, groups, tag) => {
          const [from, to] = [Math.min(a, b), Math.max(a, b) + 1];
          const expected = new Map<string, number>();
          const chosen = rows.filter(
            ({ time, tags }) => time >= from && time < to && (tag === undefined || tags.includes(tag)),
          );
          const label = (row: any, time: string) =>
            JSON.stringify([unit && time.slice(0, cuts[unit]), ...groups.map((group) => row[group] ?? null)]);
          for (const row of chosen) {
            for (const each of groups.includes('tag') ? row.tags.filter((own) => own === (tag ?? own)) : ['']) {
              const name = label({ ...row, tag: each }, iso(row.time));
              expected.set(name, (expected.get(name) ?? 0) + row.input_tokens);
            }
          }
          const query = `usage?key_id=report&from=${iso(from)}&to=${iso(to)}&limit=150&group_by=${[...groups, 'key', ...(unit ? [unit] : [])].join()}${tag ? `&tag=${tag}` : ''}`;
          const found = (await d.pages(query)).flat().map((group) => [label(group, group.time), group.input_tokens]);
          expect(found.sort()).toEqual([...expected].sort());
          expect((await d.admin(`GET ${query}`)).requests).toBe(chosen.length);
        },
      ),
      { numRuns: 60 },
    );
    const listed = (await d.pages('requests?key_id=report&limit=250')).flat().map(({ time }) => time);
    expect(listed).toEqual(
      rows
        .map(({ time }) => iso(time))
        .sort()
        .reverse(),
    );
    expect((await d.admin('GET usage?key_id=report&group_by=team')).data.map(({ team }: any) => team)).toEqual([
      null,
      'Z',
      'a',
      'é',
    ]);
  }, 60_000);

  test('CSV holds no formula, and no exponent', async () => {
    const { id, key } = await d.key({ name: '=HYPERLINK("x");+1' });
    await d.last.chat('m', {}, bearer(key, { 'x-sluice-tags': '@sum,-2' }));
    await d.usage(`key_id=${id}`, { requests: 1 });
    const csv = async (query: string) =>
      Buffer.from(await (await d.first.send(`/admin/v1/usage?format=csv&${query}`)).arrayBuffer()).toString();
    const name = `${id},"'=HYPERLINK(""x"");'+1"`;
    expect(await csv(`key_id=${id}&group_by=key,tag`).then((text) => text.replace(/\d{4}-[\d:.T-]+Z/g, 'NOW'))).toBe(
      '\ufeffkey_id,key_name,tag,requests,errors,input_tokens,cache_read_tokens,cache_write_tokens,output_tokens,reasoning_tokens,cost_usd,estimated_requests,unpriced_requests,cache_hits,saved_usd,adjustment_usd,from,to,partial,key_team\r\n' +
        `${name},'-2,1,0,10,0,0,5,0,0.02,0,0,0,0,0,,NOW,,\r\n${name},'@sum,1,0,10,0,0,5,0,0.02,0,0,0,0,0,,NOW,,\r\n`,
    );
    await plant(journalOf([journalLine(Date.now(), { key_id: 'tiny' })]));
    await eventually(async () => expect(await csv('key_id=tiny')).toContain(',0.000000007,'));
  });

  test('old requests are pruned, their daily sums stay, and a report that would need them is refused', async () => {
    const old = Date.now() - 100 * DAY;
    await plant(
      journalOf(
        Array.from({ length: 2300 }, (_, i) =>
          journalLine(i === 0 ? Date.now() : old, { key_id: 'aged', tags: ['t'] }),
        ),
      ),
    );
    await d.usage('key_id=aged', { requests: 2300 });
    await eventually(async () => expect((await d.admin('GET requests?key_id=aged')).data).toHaveLength(1), 25_000);
    const day = new Date(old).toISOString().slice(0, 10);
    expect(await d.admin(`GET usage?key_id=aged&tag=t&from=${day}`)).toMatchObject({ requests: 2300 });
    for (const query of [
      `from=${day}T10:00:00Z`,
      `from=${day}T12:00+02:00`,
      `from=${day}&group_by=hour`,
      `to=${day}T10:30:00Z`,
    ])
      expect(await d.admin(`GET usage?${query}`)).toMatchObject({ http: 400, error: { code: 'beyond_retention' } });
    expect(existsSync(join(folder(), '000000000900.jsonl'))).toBe(false);
  }, 45_000);
}
