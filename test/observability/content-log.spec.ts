import { CLIENTS, ROUTES, plainRequest } from '../support/clients';
import { bearer } from '../support/deployment';
import { ECHO, Guarded, NATIVE, calling } from '../support/guarded';
import { API_KEY, EMAIL } from '../support/sensitive';
import { status } from '../support/upstream';
import { eventually } from '../support/wait';
import { ROLE, say, sse } from '../support/wire';

const MAX_SIZE = 2048;

let rig: Guarded;
let team: string;
let key: string;

beforeAll(async () => {
  const guardrails = { out: { type: 'pii', apply: 'output' }, stop: { type: 'pii', action: 'block' } };
  rig = await Guarded.start(() => ({ guardrails }), { SLUICE_MAX_CONTENT_SIZE: '2KiB' });
  team = await rig.deployment.team({ log_content: true });
  key = await keyOf({ team });
});

const keyOf = async (fields: object): Promise<string> => (await rig.deployment.key(fields)).key;
const read = (id: string, reader?: string) => rig.deployment.admin(`GET requests/${id}/content`, undefined, reader);

/** Gives the request's id. */
async function send(sender: string, prompt: string, fields: object = {}, client: (typeof CLIENTS)[number] = 'chat') {
  const reply = await rig.gateway.send(
    ROUTES[client],
    plainRequest(client, NATIVE[client], prompt, fields),
    bearer(sender),
  );
  await reply.text();
  return reply.headers.get('x-request-id')!;
}

test('nothing is kept unless the team asks for it', async () => {
  const other = await rig.deployment.team();
  const sender = await keyOf({ team: other });
  for (const one of [sender, await keyOf({})]) expect(await read(await send(one, 'Hi'))).toMatchObject({ http: 404 });
  await rig.deployment.admin(`PATCH teams/${other}`, { log_content: true });
  expect(await read(await send(sender, 'Hi'))).toMatchObject({ http: 200 });
});

describe.each(CLIENTS.flatMap((client) => [false, true].map((stream) => ({ client, stream }))))(
  '$client, stream $stream',
  ({ client, stream }) => {
    test('the prompt and the response are kept as guardrails left them', async () => {
      const sender = await keyOf({ team, guardrails: ['secrets', 'out'] });
      const content = await read(await send(sender, `${ECHO} é😀 ${API_KEY} ${EMAIL}`, { stream }, client));
      expect(content).toMatchObject({ prompt_cut: false, answer_cut: false });
      expect(JSON.parse(content.prompt)).toEqual(
        plainRequest(client, NATIVE[client], `${ECHO} é😀 [SECRET] ${EMAIL}`, { stream }),
      );
      expect(content.answer).toMatch(/^[^é]*é😀 \[SECRET\] \[EMAIL\]$/);
    });
  },
);

test.each([false, true])("a call's arguments are kept, stream %s", async (stream) => {
  const tools = [{ type: 'function', function: { name: 'weather', parameters: {} } }];
  expect((await read(await send(key, calling('{"city":"Oslo"}'), { tools, stream }))).answer).toBe('{"city":"Oslo"}');
});

test.each([false, true])('a long text keeps its start and its end in whole characters, stream %s', async (stream) => {
  const content = await read(await send(key, `${ECHO} first ${'中'.repeat(3000)} last`, { stream }));
  expect(content).toMatchObject({ prompt_cut: true, answer_cut: true });
  for (const text of [content.prompt, content.answer]) {
    expect(text).toMatch(/first 中+\n\[…\]\n中+ last/);
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(MAX_SIZE);
  }
});

test('a blocked prompt is not kept', async () => {
  expect(await read(await send(await keyOf({ team, guardrails: ['stop'] }), EMAIL))).toMatchObject({ http: 404 });
});

test('a request that fails keeps its prompt, and as much as was sent', async () => {
  const refused = rig.upstream.lane(status(400));
  expect(await read(await send(key, 'Hi', { model: refused.model }))).toMatchObject({ http: 200, answer: null });
  const broken = rig.upstream.lane((out) => sse(out).end(ROLE + say('So\0 far')));
  expect((await read(await send(key, 'Hi', { model: broken.model, stream: true }))).answer).toBe('So\ufffd far');
});

test("hosted tools' credentials reach the provider, and are not kept", async () => {
  const { model, calls } = rig.upstream.lane();
  const servers = (secret: string, headers: unknown) => ({
    model,
    mcp_servers: [{ authorization_token: secret }, { authorization: secret, headers }],
  });
  const prompt = 'Is "authorization": "this" kept?';
  const content = await read(await send(key, prompt, servers('one"two', { 'x-key': 'three}' })));
  expect(calls[0]!.body).toMatchObject(servers('one"two', { 'x-key': 'three}' }));
  expect(JSON.parse(content.prompt)).toEqual(plainRequest('chat', model, prompt, servers('[SECRET]', '[SECRET]')));
});

test("only an admin or the team's own admin may read it, and it is nowhere else", async () => {
  const id = await send(key, `For few eyes${ECHO}`);
  const readers = [
    { role: 'admin' },
    { role: 'team_admin', team },
    { role: 'team_admin', team: await rig.deployment.team() },
    { role: 'viewer' },
    { team },
  ];
  const statuses = [];
  for (const reader of readers) statuses.push((await read(id, await keyOf(reader))).http);
  expect(statuses).toEqual([200, 200, 404, 403, 403]);
  const row = await rig.deployment.row(new Response(null, { headers: { 'x-request-id': id } }));
  expect(JSON.stringify(row) + rig.gateway.stdout + rig.gateway.stderr).not.toContain('few eyes');
});

test('a later team of the same name cannot read it', async () => {
  const { deployment } = rig;
  const name = await deployment.team({ log_content: true });
  const first = await deployment.key({ team: name });
  const id = await send(first.key, 'Hi');
  await deployment.admin(`DELETE keys/${first.id}`);
  await deployment.admin(`DELETE teams/${name}`);
  await deployment.admin('POST teams', { name });
  const heir = await keyOf({ team: name, role: 'team_admin' });
  expect([(await read(id, heir)).http, (await read(id)).http]).toEqual([404, 200]);
});

test('it outlives a restart but not its retention, which leaves the ledger row', async () => {
  const id = await send(key, 'Hi');
  await rig.deployment.restart('SIGTERM');
  expect(await read(id)).toMatchObject({ http: 200 });
  await rig.deployment.restart('SIGTERM', undefined, { env: { SLUICE_CONTENT_RETENTION: '1s' } });
  await eventually(async () => expect(await read(id)).toMatchObject({ http: 404 }));
  expect(await rig.deployment.admin(`GET requests/${id}`)).toMatchObject({ http: 200 });
});
