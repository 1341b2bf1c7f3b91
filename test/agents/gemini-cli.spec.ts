import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir, networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { Fleet } from '../support/fleet';
import { MASTER_KEY, Process, scratch } from '../support/gateway';
import { FIVE_KINDS } from '../support/policy-fleet';

const GEMINI = join(process.env.AGENTS ?? join(homedir(), '.cache/sluice-agents'), 'node_modules/.bin/gemini');
const SETTINGS = { security: { auth: { selectedType: 'gemini-api-key' } }, privacy: { usageStatisticsEnabled: false } };

let fleet: Fleet;

beforeAll(async () => {
  const addresses = Object.values(networkInterfaces()).flat();
  if (addresses.some((address) => !address!.internal)) throw new Error('Gemini CLI must have no network but loopback.');
  fleet = await Fleet.start();
});

test.each(FIVE_KINDS)('Gemini CLI runs a command for %s', async (kind) => {
  const args = Buffer.from(JSON.stringify({ command: 'expr 6 + 36' })).toString('base64url');
  const home = scratch();
  mkdirSync(join(home, '.gemini'));
  writeFileSync(join(home, '.gemini/settings.json'), JSON.stringify(SETTINGS));
  const agent = new Process({
    command: [GEMINI],
    args: ['--model', kind, '--yolo', '--prompt', `[fake: tool=run_shell_command say=2 args=${args}]`],
    env: {
      PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
      HOME: home,
      PORT: undefined,
      SLUICE_MASTER_KEY: undefined,
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
      GEMINI_CLI_NO_RELAUNCH: 'true',
      GOOGLE_GEMINI_BASE_URL: fleet.gateway.url,
      GEMINI_API_KEY: MASTER_KEY,
    },
  });
  agent.child.stdin.end();
  const sent = await fleet.during(() => agent.exited);
  expect({ code: await agent.exited, stderr: agent.stderr }).toEqual({ code: 0, stderr: expect.any(String) });
  expect(agent.stdout).toMatch(/Results: [^]*Output: 42/);
  expect(sent.map((call) => call.kind)).toEqual([kind, kind]);
  expect(fleet.gateway.logs().filter(({ outcome }) => outcome === 'error')).toEqual([]);
});
