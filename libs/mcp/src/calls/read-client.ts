import type { Principal } from '@sluice/auth';
import { header, invalidRequest, type RequestHeaders } from '@sluice/core';
import type { Client } from '../links/link';
import { Json } from '../protocol/json';
import type { JsonRpcErrors } from '../protocol/json-rpc-errors';
import type { Message } from '../protocol/message';
import { META, SESSION_BASED, STATELESS } from '../protocol/revisions';
import { checkRoutingHeaders, mismatch } from '../protocol/routing-headers';
import type { ClientSession } from '../state/client-sessions';

/** Returns the client of a message in the stateless revision, or `undefined` for a session-based one. */
export function readStatelessClient(
  principal: Principal,
  headers: RequestHeaders,
  message: Message | undefined,
  errors: JsonRpcErrors,
): Client | undefined {
  const inHeader = header(headers, 'mcp-protocol-version');
  const inBody = message?.meta?.get(META.version)?.string;
  if (inBody !== undefined && inBody !== inHeader)
    throw mismatch('The MCP-Protocol-Version header disagrees with the body.');
  const isStateless = inBody !== undefined || (inHeader !== undefined && !SESSION_BASED.includes(inHeader));
  // A session-based client may propose any revision in `initialize`, where the server then names its own.
  const isProposal = inBody === undefined && message?.method === 'initialize';
  if (isStateless && !isProposal && inHeader !== STATELESS) {
    errors.data = { supported: [STATELESS], requested: inHeader };
    throw invalidRequest(
      'unsupported_protocol_version',
      `The gateway speaks ${[STATELESS, ...SESSION_BASED].join(', ')}.`,
    );
  }
  const isRequest = isStateless && !isProposal && message?.isRequest === true;
  const capabilities = message?.meta?.get(META.capabilities);
  if (isRequest && (inBody === undefined || capabilities?.type !== 'object'))
    throw invalidRequest(
      'invalid_params',
      `A request needs "${META.version}" and "${META.capabilities}" in its "_meta".`,
    );
  if (message !== undefined) checkRoutingHeaders(headers, message, isRequest);
  if (!isStateless || isProposal) return undefined;
  const info = message?.meta?.get(META.clientInfo);
  return {
    principal,
    isStateless,
    version: STATELESS,
    capabilities: bridgeable(capabilities),
    info,
    session: undefined,
  };
}

export function sessionClient(
  principal: Principal,
  headers: RequestHeaders,
  session: ClientSession | undefined,
): Client {
  return {
    principal,
    isStateless: false,
    version: session?.version ?? header(headers, 'mcp-protocol-version'),
    capabilities: Json.ofText(session?.capabilities ?? '{}'),
    info: session?.info === undefined ? undefined : Json.ofText(session.info),
    session,
  };
}

/** Returns what a session of the gateway's own must remember of `initialize`. */
export function sessionFacts({ params }: Message): Required<Pick<ClientSession, 'version' | 'capabilities' | 'info'>> {
  const proposed = params?.get('protocolVersion')?.string ?? '';
  const [name, version] = ['name', 'version'].map(
    (key) => params?.get('clientInfo')?.get(key)?.string?.slice(0, 200) ?? 'unknown',
  );
  return {
    version: SESSION_BASED.includes(proposed) ? proposed : (SESSION_BASED[0] as string),
    capabilities: bridgeable(params?.get('capabilities')).toString(),
    info: JSON.stringify({ name, version }),
  };
}

/** Keeps the capabilities that mean the same in every revision. Tasks and other extensions do not. */
function bridgeable(capabilities: Json | undefined): Json {
  const [elicitation, sampling, roots] = ['elicitation', 'sampling', 'roots'].map((name) => capabilities?.get(name));
  return Json.of({ elicitation, sampling, roots });
}
