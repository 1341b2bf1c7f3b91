import { homedir, networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { Fleet, target } from '../support/fleet';
import { MASTER_KEY, Process, scratch } from '../support/gateway';

const CODEX = join(process.env.AGENTS ?? join(homedir(), '.cache/sluice-agents'), 'node_modules/.bin/codex');
const OWN_PROMPT = 'You are a coding agent that runs in Codex';

let fleet: Fleet;

beforeAll(async () => {
  const addresses = Object.values(networkInterfaces()).flat();
  if (addresses.some((address) => !address!.internal)) throw new Error('Codex must have no network but loopback.');
  const known = { targets: [{ ...target('anthropic'), rules: { context_window: 90_000, max_output_tokens: 10_000 } }] };
  fleet = await Fleet.start(() => ({ models: { known, 'gpt-5.5': known } }));
});

async function codex(args: string[], hasCatalog = true) {
  const config = `model_provider = "sluice"

[model_providers.sluice]
name = "Sluice"
base_url = "${fleet.gateway.url}/v1"
env_key = "SLUICE_API_KEY"
${hasCatalog ? `model_catalog_url = "${fleet.gateway.url}/v1/models?catalog=codex"` : ''}
`;
  const home = scratch({ 'config.toml': config });
  const PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;
  const env = {
    PATH,
    HOME: home,
    CODEX_HOME: home,
    SLUICE_API_KEY: MASTER_KEY,
    PORT: undefined,
    SLUICE_MASTER_KEY: undefined,
  };
  const agent = new Process({ command: [CODEX], args, env });
  agent.child.stdin.end();
  const sent = await fleet.during(() => agent.exited);
  expect({ code: await agent.exited, stderr: agent.stderr }).toMatchObject({ code: 0 });
  return { output: agent.stdout, warnings: agent.stderr, sent };
}

async function runCommand(model: string, hasCatalog: boolean) {
  const args = Buffer.from('{"cmd":"echo $((6 * 7))-done"}').toString('base64url');
  const prompt = `[fake: tool=exec_command say=2 args=${args}]`;
  const flags = ['--skip-git-repo-check', '--sandbox', 'danger-full-access', '--model', model];
  const { output, warnings, sent } = await codex(['exec', ...flags, prompt], hasCatalog);
  expect(output).toContain('42-done');
  const { raw, body } = sent[0]!;
  return {
    tools: body.tools.map(({ name }: any) => name),
    hasOwnPrompt: raw.includes(OWN_PROMPT),
    isUnknown: /metadata/.test(warnings),
  };
}

test('Codex reads the catalog', async () => {
  const { models } = JSON.parse((await codex(['debug', 'models'])).output);
  expect(models.map(({ slug, context_window }: any) => [slug, context_window])).toContainEqual(['known', 80_000]);
});

test('a listed model has the tools that Codex gives it without the catalog', async () => {
  const { tools } = await runCommand('known', false);
  expect(await runCommand('known', true)).toEqual({ tools, hasOwnPrompt: true, isUnknown: false });
});

test('a model that Codex knows keeps its patch tool and its tool search', async () => {
  const { tools, isUnknown } = await runCommand('gpt-5.5', true);
  expect([tools, isUnknown]).toEqual([expect.arrayContaining(['apply_patch', 'tool_search']), false]);
});
