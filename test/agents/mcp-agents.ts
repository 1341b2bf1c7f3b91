import { homedir, networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { Gateway, MASTER_KEY, Process, scratch } from '../support/gateway';
import { Upstream } from '../support/upstream';
import { DONE, END, ROLE, chunk, say, sse } from '../support/wire';

export const AGENTS = join(process.env.AGENTS ?? join(homedir(), '.cache/sluice-agents'), 'node_modules/.bin');

export function expectOnlyLoopback() {
  const addresses = Object.values(networkInterfaces()).flat();
  expect(addresses.filter((address) => !address!.internal)).toEqual([]);
}

/** One call of a server's `echo` tool. The model waits for `before`, and then makes the call. */
export interface Step {
  readonly server: string;
  readonly reply: string;
  readonly before?: () => unknown;
}

export interface Setup {
  readonly agent: 'claude' | 'codex';
  readonly url: string;
  /** Makes the agent use the revision that is not its default. */
  readonly otherRevision?: boolean;
  readonly key?: string;
  /** A command that prints the headers, in place of a key. */
  readonly helper?: string;
  readonly home?: string;
}

/** A model that calls tools in a given order. It has a gateway of its own, so that only MCP crosses the balancer. */
export class ScriptedModel {
  private constructor(
    private readonly upstream: Upstream,
    private readonly gateway: Gateway,
  ) {}

  static async start() {
    expectOnlyLoopback();
    const upstream = await Upstream.start();
    return new ScriptedModel(upstream, await Gateway.start({ config: upstream.config }));
  }

  /** Runs one session of an agent, and returns what the model was told of each call. */
  async run(setup: Setup, steps: readonly Step[]): Promise<string[]> {
    let results: string[] = [];
    const { model } = this.upstream.lane(async (response, { body }) => {
      const names: string[] = body.tools?.map((tool: any) => tool.function.name) ?? [];
      const told = body.messages.filter(({ tool_call_id }: any) => tool_call_id?.startsWith('step_'));
      if (names.length > 0) results = told.map(({ content }: any) => JSON.stringify(content));
      const step = steps[told.length];
      const name = names.find((one) => one.endsWith(`${step?.server}__echo`));
      if (step !== undefined && name !== undefined) {
        await step.before?.();
        return sse(response).end(calling(`step_${told.length}`, name, { reply: step.reply }));
      }
      // Claude Code offers a server's tool only after a search has found it.
      const [id, query] = [`search_${told.length}`, `select:mcp__sluice__${step?.server}__echo`];
      const hasSearched = body.messages.some(({ tool_call_id }: any) => tool_call_id === id);
      const searches = step !== undefined && names.includes('ToolSearch') && !hasSearched;
      return sse(response).end(searches ? calling(id, 'ToolSearch', { query }) : ROLE + say('Done.') + END);
    });
    const { commands, env } = (setup.agent === 'claude' ? claude : codex)(setup, this.gateway.url, model);
    const clean = {
      PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
      HOME: setup.home ?? scratch(),
      PORT: undefined,
      SLUICE_MASTER_KEY: undefined,
      SLUICE_API_KEY: setup.key,
      MODEL_KEY: MASTER_KEY,
    };
    for (const args of commands) {
      const agent = new Process({ command: [join(AGENTS, setup.agent)], args, env: { ...clean, ...env } });
      agent.child.stdin.end();
      expect({ code: await agent.exited, stderr: agent.stderr }).toMatchObject({ code: 0 });
    }
    return results;
  }
}

function calling(id: string, name: string, args: object) {
  const call = { index: 0, id, type: 'function', function: { name, arguments: JSON.stringify(args) } };
  return ROLE + chunk({ tool_calls: [call] }, 'tool_calls') + DONE;
}

/** Configured as docs/mcp-clients.md says. */
function claude({ url, helper, otherRevision }: Setup, modelUrl: string, model: string) {
  const auth = helper ? { headersHelper: helper } : { headers: { Authorization: 'Bearer ${SLUICE_API_KEY}' } };
  const config = JSON.stringify({ type: 'http', url, ...auth });
  const env = {
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_AUTH_TOKEN: MASTER_KEY,
    ANTHROPIC_MODEL: model,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    MCP_PROTOCOL_NEGOTIATION: otherRevision ? 'legacy' : undefined,
  };
  const add = ['mcp', 'add-json', '--scope', 'user', 'sluice', config];
  return { commands: [add, ['--allowedTools=mcp__sluice', '--print', 'Use the tools.']], env };
}

function codex({ url, helper, otherRevision }: Setup, modelUrl: string, model: string) {
  const config = `model = "${model}"
model_provider = "sluice"
${otherRevision ? 'features.mcp_2026_07_28 = true' : ''}

[model_providers.sluice]
name = "Sluice"
base_url = "${modelUrl}/v1"
env_key = "MODEL_KEY"

[mcp_servers.sluice]
url = "${url}"
${helper ? `http_headers_helper = '''${helper}'''` : 'bearer_token_env_var = "SLUICE_API_KEY"'}
required = true
default_tools_approval_mode = "approve"
`;
  const args = ['exec', '--skip-git-repo-check', '--sandbox', 'danger-full-access', 'Use the tools.'];
  return { commands: [args], env: { CODEX_HOME: scratch({ 'config.toml': config }) } };
}
