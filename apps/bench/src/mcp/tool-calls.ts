import { wrkClosedLoop, type ClosedLoopOptions, type Generator } from '../load';
import type { Target } from '../target';

/** The two kinds of revision. Each is also the name of a server that speaks only that kind. */
export const KINDS = ['stateless', 'session'] as const;
type Kind = (typeof KINDS)[number];

export interface ToolCase {
  readonly isJoined: boolean;
  readonly client: Kind;
  readonly server: Kind;
}

const VERSIONS: Readonly<Record<Kind, string>> = { stateless: '2026-07-28', session: '2025-11-25' };
const CLIENT_INFO = { name: 'bench', version: '1' };
const ACCEPT = { accept: 'application/json, text/event-stream' };
const TEXT = 'Say hello.';

const STATELESS_META = {
  'io.modelcontextprotocol/protocolVersion': VERSIONS.stateless,
  'io.modelcontextprotocol/clientCapabilities': {},
  'io.modelcontextprotocol/clientInfo': CLIENT_INFO,
};

/** Returns a load of calls to the tool `echo`. A session-based client's connections share one session, opened here. */
export async function toolCalls(
  target: Target,
  { isJoined, client, server }: ToolCase,
  options: Pick<ClosedLoopOptions, 'connections' | 'seconds' | 'waitForAll'>,
): Promise<Generator> {
  const url = new URL(isJoined ? '/mcp' : `/mcp/${server}`, target.baseUrl).href;
  const name = isJoined ? `${server}__echo` : 'echo';
  const own = client === 'session' ? await openSession(target, url) : { 'mcp-method': 'tools/call', 'mcp-name': name };
  const params = { name, arguments: { text: TEXT }, ...(client === 'stateless' && { _meta: STATELESS_META }) };
  return wrkClosedLoop({
    ...options,
    route: { url, headers: { ...ACCEPT, 'mcp-protocol-version': VERSIONS[client], ...own } },
    fields: { jsonrpc: '2.0', id: '{serial}', method: 'tools/call', params },
    expected: `"text":"${TEXT}"`,
  });
}

/** Returns the header that names the new session. */
async function openSession(target: Target, url: string): Promise<Record<string, string>> {
  const post = async (message: object, headers: object = {}): Promise<Response> => {
    const reply = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...ACCEPT, ...target.headers, ...headers },
      body: JSON.stringify({ jsonrpc: '2.0', ...message }),
    });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`${url} responded with status ${reply.status}: ${text.slice(0, 300)}`);
    return reply;
  };
  const params = { protocolVersion: VERSIONS.session, capabilities: {}, clientInfo: CLIENT_INFO };
  const id = (await post({ id: 0, method: 'initialize', params })).headers.get('mcp-session-id');
  if (id === null) throw new Error(`${url} opened no session.`);
  const header = { 'mcp-session-id': id };
  await post({ method: 'notifications/initialized' }, { ...header, 'mcp-protocol-version': VERSIONS.session });
  return header;
}
