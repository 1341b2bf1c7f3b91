import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Gateway, scratch } from '../support/gateway';
import { ToolServer, post } from '../support/mcp';
import { Upstream } from '../support/upstream';

/** Prints each statement that the gateway sends to SQLite's thread. */
const HOOK = `
const { Worker, isMainThread } = require('worker_threads');
const { postMessage } = Worker.prototype;
if (isMainThread)
  Worker.prototype.postMessage = function (message, ...rest) {
    if (message?.text) console.error('query', JSON.stringify(message.text));
    return postMessage.call(this, message, ...rest);
  };`;

const ALWAYS_LOADED = ['index', 'mcp-loader', 'mcp-routes', 'mcp.module', 'protocol/json-rpc-errors'];

/**
 * Serves a chat, the list of servers and an MCP client, and returns what the process ran. The gateway is one bundle, in
 * which each module is a function that has its file's name, so V8's coverage says which modules were loaded.
 */
async function run(mcp_servers: object | undefined) {
  const upstream = await Upstream.start();
  const coverage = scratch();
  const env = {
    NODE_V8_COVERAGE: coverage,
    NODE_OPTIONS: `--require ${join(scratch({ 'hook.js': HOOK }), 'hook.js')}`,
  };
  const gateway = await Gateway.start({ config: { ...upstream.config, mcp_servers }, env });
  expect((await gateway.chat(upstream.lane().model)).status).toBe(200);
  expect((await gateway.send('/admin/v1/mcp-servers')).status).toBe(200);
  const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  const opened = await post(gateway, '/mcp', { jsonrpc: '2.0', id: 0, method: 'initialize', params });
  const session = { 'mcp-session-id': opened.reply.headers.get('mcp-session-id') ?? '' };
  const { status } = await post(gateway, '/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/list' }, session);
  gateway.child.kill('SIGTERM');
  await gateway.exited;

  const scripts = readdirSync(coverage).flatMap(
    (file) => JSON.parse(readFileSync(join(coverage, file), 'utf8')).result,
  );
  const loaded: string[] = scripts.flatMap(({ url, functions }) => [
    url,
    ...functions.flatMap(({ functionName, ranges }: any) => (ranges[0].count > 0 ? functionName : [])),
  ]);
  const queries = gateway.stderr.split('\n').filter((line) => /^query "\s*(?:select|insert|update|delete)/.test(line));
  expect(queries.length).toBeGreaterThan(0);
  return {
    status,
    modules: [...new Set(loaded.flatMap((name) => /libs\/mcp\/src\/(.+)\.js$/.exec(name)?.[1] ?? []))].sort(),
    packages: loaded.filter((name) => name.includes('@modelcontextprotocol')),
    queries: queries.filter((line) => line.includes('sluice.mcp_')),
  };
}

test('a gateway with no MCP server loads only the routes and the loader, and makes no query for MCP', async () => {
  expect(await run(undefined)).toEqual({ status: 404, modules: ALWAYS_LOADED, packages: [], queries: [] });
});

test('with a server, the same observation finds the rest of the library and its queries', async () => {
  const { status, modules, queries } = await run({ tools: { url: (await ToolServer.start('session')).url } });
  expect([status, modules.includes('mcp-runtime'), queries.length > 0]).toEqual([200, true, true]);
});
