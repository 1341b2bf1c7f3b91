import { sharedBackend } from '../services/shared-backend';
import { bearer } from '../support/deployment';
import { Gateway, body } from '../support/gateway';
import { ERAS, STATELESS, ToolServer, text, type Era } from '../support/mcp';
import { eventually } from '../support/wait';
import { json } from '../support/wire';
import { Balancer } from './balancer';
import { ScriptedModel, type Step } from './mcp-agents';

const { backend } = sharedBackend();
const servers = {} as Record<Era, ToolServer>;
let model: ScriptedModel;
let env: Record<string, string>;
let key: string;
let replicas: Gateway[];
/** A replica whose config no longer has the tool that the agents call. */
let strict: Gateway;

function startReplica(more: object = {}) {
  const mcp_servers = Object.fromEntries(ERAS.map((era) => [era, { url: servers[era].url, ...more }]));
  return Gateway.start({ config: { mcp_servers }, env });
}

beforeAll(async () => {
  for (const era of ERAS) servers[era] = await ToolServer.start(era);
  env = backend.fresh();
  [model, strict, ...replicas] = await Promise.all([
    ScriptedModel.start(),
    startReplica({ tools: ['count'] }),
    startReplica(),
    startReplica(),
  ]);
  ({ key } = await body(strict.send('/admin/v1/keys', { name: 'agent', tools: ['session/*', 'stateless/*'] })));
});

beforeEach(() => {
  for (const era of ERAS) [servers[era].seen.length, servers[era].intercept] = [0, undefined];
});

const received = (era: Era) =>
  servers[era].seen.filter(({ method }) => method === 'tools/call').map(({ body }) => body.params.arguments.reply);

/** Takes a replica out of the balancer once its successor is up, and returns when it has stopped listening. */
async function replace(old: Gateway) {
  replicas[replicas.indexOf(old)] = await startReplica();
  old.child.kill('SIGTERM');
  await eventually(() => expect(old.send('/metrics')).rejects.toThrow());
}

describe.each([
  ['claude', false, STATELESS],
  ['codex', false, '2025-06-18'],
  ['claude', true, '2025-11-25'],
  ['codex', true, STATELESS],
] as const)('%s (other revision: %s) in %s', (agent, otherRevision, revision) => {
  test('calls tools on two servers while both replicas are replaced', async () => {
    const [balancer, before] = [await Balancer.start(replicas), [...replicas]];
    const stopped = new Set<Gateway>();
    for (const era of ERAS)
      servers[era].intercept = (response, body) => {
        const reply = body?.params?.arguments?.reply;
        if (!reply?.startsWith('held')) return false;
        const { replica } = balancer.calls.at(-1)!;
        const result = { ...text(reply), resultType: era === 'stateless' ? 'complete' : undefined };
        stopped.add(replica);
        return replace(replica).then(() => json(response, { jsonrpc: '2.0', id: body.id, result }));
      };
    const finishRollout = async () => {
      for (const old of before) if (!stopped.has(old)) await (stopped.add(old), replace(old));
      await Promise.all([...stopped].map(({ exited }) => exited));
    };
    const phases = ['before', 'held', 'after', 'later'];
    const steps = phases.flatMap((phase) =>
      ERAS.map((server) => ({
        server,
        reply: `${phase}-${server}`,
        before: phase === 'after' ? finishRollout : undefined,
      })),
    );

    const results = await model.run({ agent, otherRevision, key, url: `${balancer.url}/mcp` }, steps);

    expect(results).toEqual(steps.map(({ reply }) => expect.stringContaining(reply)));
    for (const era of ERAS) expect(received(era)).toEqual(phases.map((phase) => `${phase}-${era}`));
    expect(balancer.calls.map(({ status, headers }) => [status, headers['mcp-protocol-version']])).toEqual(
      steps.map(() => [200, revision]),
    );
    expect(new Set(balancer.calls.map(({ headers }) => headers['mcp-session-id'])).size).toBe(1);
    expect(await Promise.all(before.map(({ exited }) => exited))).toEqual([0, 0]);
  });

  test("tells the model of the gateway's errors, and goes on using the server", async () => {
    const balancer = await Balancer.start(replicas);
    servers.session.intercept = (response, body) => {
      const status = Number(body?.params?.arguments?.reply);
      return status > 0 && response.writeHead(status, { 'retry-after': '1' }).end();
    };
    let afterLoss = (): typeof balancer.seen => [];
    const loseSession = async () => {
      const id = balancer.calls.at(-1)!.headers['mcp-session-id'] as string | undefined;
      if (id === undefined) return;
      const from = balancer.seen.length;
      afterLoss = () => balancer.seen.slice(from).filter(({ headers }) => headers['mcp-session-id'] === id);
      for (const replica of replicas)
        await replica.send('/mcp', undefined, { method: 'DELETE', ...bearer(key, { 'mcp-session-id': id }) });
    };
    const cases: [reply: string, told: string, before?: Step['before']][] = [
      ['refused', 'may not use the tool', () => (balancer.detour = strict)],
      ['after-403', 'after-403'],
      ['429', 'responded with status 429'],
      ['after-429', 'after-429'],
      ['500', 'responded with status 500'],
      ['after-502', 'after-502'],
      ['lost', 'lost', loseSession],
      ['after-404', 'after-404'],
    ];

    const steps = cases.map(([reply, , before]) => ({ server: 'session', reply, before }));
    const results = await model.run({ agent, otherRevision, key, url: `${balancer.url}/mcp` }, steps);

    expect(results).toEqual(cases.map(([, told]) => expect.stringContaining(told)));
    expect(received('session')).toEqual(cases.slice(1).map(([reply]) => reply));
    const earlier = balancer.calls.filter((call) => !afterLoss().includes(call));
    expect(earlier.map(({ status }) => status).filter((status) => status !== 200)).toEqual([403, 429, 502]);
    // The agent learns of the loss from its next call, or from a list that it refreshes before then.
    expect(afterLoss().some(({ status }) => status === 404)).toBe(revision !== STATELESS);
    expect(afterLoss().filter(({ method, status }) => method === 'tools/call' && status !== 404)).toEqual([]);
  });
});
