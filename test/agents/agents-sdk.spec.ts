import { homedir, networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { Fleet, target } from '../support/fleet';
import { MASTER_KEY, Process } from '../support/gateway';

const FOLDER = process.env.AGENTS ?? join(homedir(), '.cache/sluice-agents');
const KINDS = ['responses', 'anthropic', 'chat', 'gemini', 'bedrock'];

let fleet: Fleet;

beforeAll(async () => {
  const addresses = Object.values(networkInterfaces()).flat();
  if (addresses.some((address) => !address!.internal)) throw new Error('The SDK must have no network but loopback.');
  // The SDK compacts only for a model whose name looks like one of OpenAI's.
  const models = Object.fromEntries(KINDS.map((kind) => [`gpt-${kind}`, { targets: [target(kind)] }]));
  fleet = await Fleet.start(() => ({ models }));
});

async function run(kind: string, transport: string, session: string) {
  const agent = new Process({
    command: [process.execPath, join(__dirname, 'agents-sdk.mjs')],
    args: [FOLDER, `gpt-${kind}`, transport, session],
    env: { OPENAI_BASE_URL: `${fleet.gateway.url}/v1`, OPENAI_API_KEY: MASTER_KEY, SLUICE_MASTER_KEY: undefined },
  });
  const sent = await fleet.during(() => agent.exited);
  expect([await agent.exited, agent.stderr]).toEqual([0, '']);
  const { outputs, items } = JSON.parse(agent.stdout);
  expect(outputs).toEqual(['Results: Sunny', 'Results: Rainy']);
  return { sent, items };
}

describe.each([
  ['http', 'input'],
  ['websocket', 'previous_response_id'],
])('over %s, compacting by %s', (transport, mode) => {
  test.each(KINDS)('the Agents SDK runs a tool loop, compacts it and goes on with %s', async (kind) => {
    const { sent, items } = await run(kind, transport, mode);
    expect(items).toEqual(['compaction']);
    // Each turn is a tool call, an answer and a compaction.
    expect(sent).toHaveLength(6);
    expect(sent[3]!.raw).toContain(kind === 'responses' ? '"compaction"' : 'replaced by this summary');
    expect(sent[3]!.raw).not.toContain('Paris');
  });
});

test('the Agents SDK keeps its session in a conversation', async () => {
  const { sent } = await run('anthropic', 'http', 'conversation');
  expect(sent.at(-1)!.raw).toMatch(/Paris[^]*Sunny[^]*Rome[^]*Rainy/);
});
