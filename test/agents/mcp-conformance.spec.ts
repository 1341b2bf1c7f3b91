import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Gateway, MASTER_KEY, runToEnd, scratch } from '../support/gateway';
import { STATELESS, ToolServer } from '../support/mcp';
import { Balancer } from './balancer';
import { AGENTS, expectOnlyLoopback } from './mcp-agents';

const SUITE = join(AGENTS, '../../conformance');
/** The suite makes this check only of a stream, and the gateway sends a lone response as JSON. */
const ONLY_OF_STREAMS = 'server-sse-streams-functional';

/** Runs every server scenario of a revision, and returns the checks that pass. */
async function passing(url: string, revision: string) {
  const folder = scratch();
  await runToEnd({
    command: [join(SUITE, 'node/bin/node'), join(SUITE, 'node_modules/.bin/conformance')],
    args: ['server', '--url', url, '--suite', 'all', '--spec-version', revision, '--output-dir', folder],
  });
  return readdirSync(folder).flatMap((run) => {
    const checks: { id: string; status: string }[] = JSON.parse(readFileSync(join(folder, run, 'checks.json'), 'utf8'));
    const failed = new Set(checks.filter(({ status }) => /FAILURE|WARNING/.test(status)).map(({ id }) => id));
    return checks
      .filter(({ id, status }) => status === 'SUCCESS' && !failed.has(id) && id !== ONLY_OF_STREAMS)
      .map(({ id }) => `${run.replace(/-\d{4}-\d\d-\d\dT.*/, '')} ${id}`);
  });
}

test.each([
  ['2025-11-25', 'session'],
  [STATELESS, 'stateless'],
] as const)('each check of %s that a server passes also passes through the gateway', async (revision, era) => {
  expectOnlyLoopback();
  const { url } = await ToolServer.start(era);
  const gateway = await Gateway.start({ config: { mcp_servers: { tools: { url } } } });
  const proxy = await Balancer.start([gateway], ['authorization', `Bearer ${MASTER_KEY}`]);

  const direct = await passing(url, revision);
  const relayed = await passing(`${proxy.url}/mcp/tools`, revision);

  expect(direct.length).toBeGreaterThan(30);
  expect(direct.filter((check) => !relayed.includes(check))).toEqual([]);
});
