import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir, networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { Company } from '../contract/self-service';
import { EMBEDDED } from '../support/deployment';
import { BIN, Process, scratch } from '../support/gateway';
import { eventually } from '../support/wait';

const AGENTS = join(process.env.AGENTS ?? join(homedir(), '.cache/sluice-agents'), 'node_modules/.bin');
const company = new Company(EMBEDDED);

test('Claude Code works with only the settings that sluice login prints, and Codex with the same login', async () => {
  // As in agents.spec.ts, the agent must have no network but loopback.
  expect(
    Object.values(networkInterfaces())
      .flat()
      .filter((address) => !address!.internal),
  ).toEqual([]);
  const { d } = company;
  const dev = await company.signIn('dev');
  const HOME = scratch();
  const env = {
    HOME,
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    PORT: undefined,
    SLUICE_MASTER_KEY: undefined,
  };
  const login = new Process({ args: ['login', '--url', d.first.url], env });
  const challenge = await eventually(() => /challenge=([\w-]{43})/.exec(login.stderr)![1]);
  login.child.stdin.end((await dev.json('POST logins', { challenge })).code);
  expect(await login.exited).toBe(0);
  mkdirSync(join(HOME, '.claude'));
  writeFileSync(join(HOME, '.claude/settings.json'), login.stdout);
  await d.admin(`PUT teams/search/members/${dev.id}`, { budget: { usd: 1000, period: 'month' } });

  const claude = new Process({
    command: [join(AGENTS, 'claude'), '--print', 'Hello'],
    env: { ...env, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
  });
  claude.child.stdin.end();
  expect({ code: await claude.exited, stdout: claude.stdout }).toEqual({
    code: 0,
    stdout: expect.stringMatching(/\w/),
  });
  const records = d.first.logs().filter(({ endpoint }) => endpoint === 'messages');
  expect(records.at(-1)).toMatchObject({ status: 200, key_id: `login:${dev.id}`, team: 'search' });

  const config = `model = "m"
model_provider = "sluice"

[model_providers.sluice]
name = "Sluice"
base_url = "${d.first.url}/v1"

[model_providers.sluice.auth]
command = "${process.execPath}"
args = ["${BIN}", "token"]
`;
  const codex = new Process({
    command: [join(AGENTS, 'codex'), 'exec', '--skip-git-repo-check', 'Hello'],
    env: { ...env, CODEX_HOME: scratch({ 'config.toml': config }) },
  });
  codex.child.stdin.end();
  expect({ code: await codex.exited, stderr: codex.stderr }).toMatchObject({ code: 0 });
  const turns = d.first.logs().filter(({ endpoint }) => endpoint === 'responses');
  expect(turns.at(-1)).toMatchObject({ status: 200, key_id: `login:${dev.id}` });
});
