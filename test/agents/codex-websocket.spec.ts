import { homedir, networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { Fleet } from '../support/fleet';
import { MASTER_KEY, Process, scratch } from '../support/gateway';

const CODEX = join(process.env.AGENTS ?? join(homedir(), '.cache/sluice-agents'), 'node_modules/.bin/codex');
const ARGS = Buffer.from(JSON.stringify({ cmd: 'echo $((6 * 7))-done' })).toString('base64url');

let fleet: Fleet;

beforeAll(async () => {
  const addresses = Object.values(networkInterfaces()).flat();
  if (addresses.some((address) => !address!.internal)) throw new Error('Codex must have no network but loopback.');
  fleet = await Fleet.start();
});

test.each(['responses', 'anthropic', 'chat', 'gemini', 'bedrock'])(
  'Codex runs a command over its WebSocket for %s',
  async (kind) => {
    const home = scratch({
      'config.toml': `model = "${kind}"
model_provider = "sluice"
model_reasoning_effort = "low"

[model_providers.sluice]
name = "Sluice"
base_url = "${fleet.gateway.url}/v1"
env_key = "SLUICE_API_KEY"
supports_websockets = true
`,
    });
    const logged = fleet.gateway.logs().length;
    const prompt = `[fake: tool=exec_command say=2 args=${ARGS}]`;
    const agent = new Process({
      command: [CODEX],
      args: ['exec', '--skip-git-repo-check', '--sandbox', 'danger-full-access', prompt],
      env: {
        PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
        HOME: home,
        CODEX_HOME: home,
        SLUICE_API_KEY: MASTER_KEY,
        SLUICE_MASTER_KEY: undefined,
      },
    });
    agent.child.stdin.end();
    const sent = await fleet.during(() => agent.exited);
    expect(agent.stderr).not.toMatch(/reconnecting|falling back/i);
    expect([await agent.exited, agent.stdout]).toEqual([0, expect.stringMatching(/^Results: [^]*42-done/)]);
    expect(/"(?:signature|thoughtSignature|encrypted_content)":"(?!skip_)/.test(sent[1]!.raw)).toBe(kind !== 'chat');
    const calls = fleet.gateway.logs().slice(logged);
    // Only a WebSocket has the warm-up, which makes no attempt.
    const attempts = calls.filter(({ endpoint }) => endpoint === 'responses').map((call) => call.attempts.length);
    expect(attempts).toEqual([0, 1, 1]);
  },
);
