import { existsSync, readFileSync } from 'node:fs';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { homedir, networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { Fleet, target, type Seen } from '../support/fleet';
import { MASTER_KEY, Process, scratch } from '../support/gateway';

const BIN = join(process.env.AGENTS ?? join(homedir(), '.cache/sluice-agents'), 'node_modules/.bin');
const KINDS = ['anthropic', 'chat', 'gemini', 'bedrock', 'responses'];

let fleet: Fleet;

beforeAll(async () => {
  if (!existsSync(BIN)) throw new Error('The agents are not installed. Run test/agents/install.sh.');
  if (
    Object.values(networkInterfaces())
      .flat()
      .some((address) => !address!.internal)
  ) {
    throw new Error(
      'The agents must have no network but loopback. Run: unshare --net sh -c "ip link set lo up && npm run test:agents"',
    );
  }
  // Codex offers its custom tool and its tool search only to a model whose name it knows.
  const aliases = { 'gpt-5.5': { targets: [target('anthropic')] }, 'gpt-5.5-chat-only': { targets: [target('chat')] } };
  fleet = await Fleet.start(() => ({ models: aliases }));
});

const SEARCHING_KINDS = ['anthropic', 'responses', 'gemini'];
const CITED_URL = 'https://example.com/tides';

const encode = (text: string) => Buffer.from(text).toString('base64url');
const calling = (tool: string, args: object) => `tool=${tool} say=2 args=${encode(JSON.stringify(args))}`;
/** Returns a script that calls a tool, and then follows `next` if there is one. */
const script = (tool: string, args: object, next?: string) =>
  `[fake: ${calling(tool, args)}${next === undefined ? '' : ` next=${encode(next)}`}]`;

/** Runs an agent, and checks that it succeeds and that no request fails. With `mayBeRefused`, a 400 is allowed. */
async function run(
  program: string,
  args: string[],
  env: Record<string, string>,
  files: Record<string, string> = {},
  mayBeRefused = false,
) {
  const home = scratch(files);
  const logged = fleet.gateway.logs().length;
  const clean = {
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: home,
    CODEX_HOME: home,
    PORT: undefined,
    SLUICE_MASTER_KEY: undefined,
  };
  const agent = new Process({ command: [join(BIN, program)], args, env: { ...clean, ...env } });
  agent.child.stdin.end();
  const sent = await fleet.during(() => agent.exited);
  expect({ code: await agent.exited, stderr: agent.stderr }).toMatchObject({ code: 0 });
  const records = fleet.gateway
    .logs()
    .slice(logged)
    .filter(({ endpoint }) => endpoint !== undefined && endpoint !== 'other');
  expect(records.filter(({ outcome, status }) => outcome === 'error' && !(mayBeRefused && status === 400))).toEqual([]);
  return { output: agent.stdout, sent, records, cwd: agent.cwd };
}

/** Configured as docs/clients.md says. Its own sandbox is off, since it cannot start inside a namespace. */
function codex(model: string, prompt: string, flags: string[] = [], url = fleet.gateway.url) {
  const config = `model = "${model}"
model_provider = "sluice"
model_reasoning_effort = "low"

[model_providers.sluice]
name = "Sluice"
base_url = "${url}/v1"
env_key = "SLUICE_API_KEY"
`;
  const args = ['exec', '--skip-git-repo-check', '--sandbox', 'danger-full-access', ...flags, prompt];
  return run('codex', args, { SLUICE_API_KEY: MASTER_KEY }, { 'config.toml': config });
}

test.each(KINDS)('Codex runs a command for %s, and its reasoning goes back', async (kind) => {
  const { output, sent } = await codex(kind, script('exec_command', { cmd: 'echo $((6 * 7))-done' }));
  expect(output).toMatch(/^Results: [^]*42-done/);
  expect(sent.map((call) => call.kind)).toEqual([kind, kind]);
  expect(/"(?:signature|thoughtSignature|encrypted_content)":"(?!skip_)/.test(sent[1]!.raw)).toBe(kind !== 'chat');
});

test.each(['gpt-5.5', 'gpt-5.5-chat-only'])("Codex's custom tool applies a patch for %s", async (model) => {
  const { output, cwd } = await codex(
    model,
    script('apply_patch', { input: '*** Begin Patch\n*** Add File: made.txt\n+"é"\n*** End Patch\n' }),
  );
  expect([readFileSync(join(cwd, 'made.txt'), 'utf8'), output]).toEqual([
    '"é"\n',
    expect.stringMatching(/^Results: [^]*made\.txt/),
  ]);
});

test.each(['anthropic', 'chat'])("Codex's namespaced tool runs for %s", async (kind) => {
  const { output } = await codex(kind, script('goals__get_goal', {}));
  expect(output).toMatch(/^Results: .*"goal"/);
});

test("Codex's tool search adds the tools that it finds", async () => {
  const { output, sent } = await codex('gpt-5.5', script('tool_search', { query: 'goal' }));
  expect(output).toMatch(/^Results: These tools are now available: .*goals__/);
  expect(sent.map(({ body }) => body.tools.some(({ name }: any) => name.startsWith('goals__')))).toEqual([false, true]);
});

function claude(kind: string, prompt: string, mayBeRefused = false) {
  const env = {
    ANTHROPIC_BASE_URL: fleet.gateway.url,
    ANTHROPIC_AUTH_TOKEN: MASTER_KEY,
    ANTHROPIC_MODEL: kind,
    ANTHROPIC_DEFAULT_HAIKU_MODEL: kind,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
  return run(
    'claude',
    ['--allowedTools=Bash(echo *),Bash(expr *),WebSearch', '--print', prompt],
    env,
    {},
    mayBeRefused,
  );
}

test.each([...KINDS, 'vertex-claude'])('Claude Code runs a command for %s', async (kind) => {
  const { output, sent } = await claude(kind, script('Bash', { command: 'echo 42-done' }));
  expect(output).toMatch(/^Results: 42-done/);
  expect(/"(?:signature|thoughtSignature|encrypted_content)":"(?!skip_)/.test(sent.at(-1)!.raw)).toBe(kind !== 'chat');
});

// The product is in no prompt, so only a subagent that ran the command can report it.
const MULTIPLY = 'expr 1234567 "*" 7654321';
const PRODUCT = '9449772114007';
const PARENT = 'You are the parent.';

/** Checks that a subagent sent the command's result to the provider, and that the parent then sent it too. */
function expectDelegation(sent: Seen[], kind: string) {
  expect(new Set(sent.map((call) => call.kind))).toEqual(new Set([kind]));
  const senders = sent
    .filter(({ raw }) => raw.includes(PRODUCT))
    .map(({ raw }) => (raw.includes(PARENT) ? 'parent' : 'subagent'));
  expect([senders[0], senders.at(-1)]).toEqual(['subagent', 'parent']);
}

test.each(KINDS)("Claude Code's subagent runs a command for %s", async (kind) => {
  const task = {
    description: 'Multiply two numbers',
    prompt: script('Bash', { command: MULTIPLY }),
    run_in_background: false,
  };
  const { output, sent } = await claude(kind, `${PARENT} ${script('Agent', task)}`);
  expectDelegation(sent, kind);
  expect(output).toContain(PRODUCT);
});

test.each(KINDS)("Codex's subagent runs a command for %s", async (kind) => {
  const task = { task_name: 'multiply', fork_turns: 'none', message: script('exec_command', { cmd: MULTIPLY }) };
  const prompt = `${PARENT} ${script('spawn_agent', task, calling('wait_agent', { timeout_ms: 30_000 }))}`;
  const { sent } = await codex(kind, prompt, ['--enable', 'multi_agent_v2']);
  expectDelegation(sent, kind);
});

// Claude Code defers its search tool, so the script loads the tool first.
const SEARCH = script('ToolSearch', { query: 'select:WebSearch' }, calling('WebSearch', { query: 'tide tables' }));

const offersSearch = ({ body }: Seen) =>
  (body.tools ?? []).some((tool: any) => /^web_search/.test(tool.type) || tool.googleSearch !== undefined);

/** Returns the number of searches in the gateway's records of requests. */
const searchesIn = (records: any[]) => records.reduce((sum, { units }) => sum + (units?.web_search ?? 0), 0);

test.each(SEARCHING_KINDS)('Claude Code searches the web for %s', async (kind) => {
  const { output, sent, records } = await claude(kind, SEARCH);
  expect(sent.filter(offersSearch).map((call) => call.kind)).toEqual([kind]);
  expect(output).toContain(CITED_URL);
  expect(searchesIn(records)).toBe(1);
});

test.each(['chat', 'bedrock'])("Claude Code's web search is refused for %s", async (kind) => {
  const { output, sent } = await claude(kind, SEARCH, true);
  expect(output).toMatch(/^Results: [^]*400/);
  expect(output).not.toContain('Hello from the fake provider');
  expect(sent).toHaveLength(3);
});

test.each(SEARCHING_KINDS)('Codex searches the web for %s', async (kind) => {
  // Codex prints a search but not its citations, so a proxy records what Codex receives.
  let received = '';
  const proxy = createServer((incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const forwarded = request(fleet.gateway.url + url, { method, headers, agent: false }, (response) => {
      response
        .on('data', (chunk) => (received += chunk))
        .pipe(outgoing.writeHead(response.statusCode!, response.headers));
    });
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  try {
    const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
    const flags = ['--json', '--config', 'web_search="live"'];
    const { output, sent, records } = await codex(kind, 'tide tables [fake: search=1]', flags, url);
    expect(sent.filter(offersSearch).map((call) => call.kind)).toEqual([kind]);
    expect(output).toMatch(/"type":"web_search"[^]*High tide is at noon/);
    expect(received).toContain(`"url":"${CITED_URL}"`);
    expect(searchesIn(records)).toBe(1);
  } finally {
    proxy.close().closeAllConnections();
  }
});
