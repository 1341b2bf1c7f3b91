import { bearer } from '../support/deployment';
import { Guarded } from '../support/guarded';
import { EMAIL } from '../support/sensitive';
import { status, type Reply } from '../support/upstream';

let rig: Guarded;
let team: string;

beforeAll(async () => {
  const guardrails = { in: { type: 'pii', apply: 'input' }, out: { type: 'pii', apply: 'output' } };
  rig = await Guarded.start(() => ({ guardrails }));
  team = await rig.deployment.team({ log_content: true });
});

const admin = (route: string, body?: object, key?: string) => rig.deployment.admin(route, body, key);

/** Returns the first attempt of a call that gets this reply, and the messages in its logged content. */
async function failWith(reply: Reply, guardrails: string[] = []) {
  const { key } = await rig.deployment.key({ team, guardrails });
  const body = { model: rig.upstream.lane(reply).model, messages: [{ role: 'user', content: `Ask ${EMAIL}` }] };
  const response = await rig.gateway.send('/v1/chat/completions', body, bearer(key));
  await response.text();
  const path = `GET requests/${response.headers.get('x-request-id')}`;
  return { attempt: (await admin(path)).attempts[0], logged: (await admin(`${path}/content`)).provider_messages };
}

describe("a provider's message", () => {
  test('is in the ledger without the key that it quotes', async () => {
    const { attempt, logged } = await failWith(status(401, { error: { message: 'The key ab12****ef is wrong.' } }));
    expect(attempt.provider_message).toBe('The key [redacted] is wrong.');
    expect(logged).toEqual([]);
  });

  test.each([400, 429, 503])(
    'with status %i quotes only the redacted prompt, and only in the logged content',
    async (code) => {
      const quoting: Reply = (response, call) =>
        status(code, { error: { message: `Cannot ${/Ask [^"]*/.exec(JSON.stringify(call.body))?.[0]}` } })(
          response,
          call,
        );
      const { attempt, logged } = await failWith(quoting, ['in']);
      expect(attempt).toMatchObject({ provider_message_withheld: true });
      expect(logged[0]).toEqual({ attempt: 0, message: 'Cannot Ask [EMAIL]' });
      expect(JSON.stringify(attempt) + rig.gateway.stdout).not.toContain('Cannot Ask');
    },
  );

  test('is not kept if it could quote output that a guardrail has not checked', async () => {
    const inside = status(200, { error: { message: `Bad output: ${EMAIL}`, code: 400 } });
    expect((await failWith(inside)).logged).toHaveLength(1);
    expect((await failWith(inside, ['out'])).logged).toEqual([]);
  });
});

describe("a model's test", () => {
  test('keeps to the models, limits and drains that bind a team admin', async () => {
    const limited = await rig.deployment.team({ models: ['chat', 'anthropic'], rpd: 1 });
    const { key } = await rig.deployment.key({ team: limited, role: 'team_admin' });
    const run = (model: string) => admin(`POST models/${model}/test`, {}, key);
    expect(await run('responses')).toMatchObject({ http: 404 });
    expect((await admin('POST drains', { provider: 'anthropic' })).http).toBeLessThan(300);
    expect((await run('anthropic')).data).toMatchObject([{ result: 'untested', drained: true, request_id: null }]);
    expect((await run('chat')).data).toMatchObject([{ result: 'ok', kind: 'chat' }]);
    expect((await run('chat')).data).toMatchObject([{ result: 'untested', message: expect.stringMatching(/limit/) }]);
    expect((await admin('GET target-errors', undefined, key)).data).toMatchObject([
      { provider: 'chat', attempts: 1, failed_attempts: 0, last_error: null },
    ]);
  });

  test("refuses another model's name, and an unknown kind", async () => {
    for (const body of [{ model: 'responses' }, { kind: 'images' }])
      expect(await admin('POST models/chat/test', body)).toMatchObject({ http: 400 });
  });
});
