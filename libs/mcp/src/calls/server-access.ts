import type { Coverage } from '@sluice/auth';
import type { McpServerConfig } from '@sluice/catalog';
import { describeAccount, forbidden, forbiddenBy, type GatewayError } from '@sluice/core';
import type { RequestGuardrails } from '@sluice/guardrails';
import type { CallGuardrails } from '@sluice/inference';
import type { Json } from '../protocol/json';
import type { Message } from '../protocol/message';
import { LISTED_IN, STATELESS } from '../protocol/revisions';
import { guardBody, guardParams } from './guard-message';
import type { McpRequest } from './mcp-request';

/** The methods that a grant of only some tools allows. Any other, even one that is not known here, needs the whole server. */
const WITH_ANY_TOOL =
  /^(?:initialize|server\/discover|ping|logging\/setLevel|subscriptions\/listen|tools\/(?:list|call)|tasks\/(?:get|result|update|cancel)|notifications\/(?:initialized|cancelled|progress|roots\/list_changed))$/;
/** The responses to these methods describe a server, and hold nothing that a tool or a resource produced. */
const DESCRIBES = /^(?:initialize|server\/discover|.*\/list)$/;

/** What one request's principal may do and see at one server. */
export class ServerAccess {
  readonly coverage: Coverage;
  private found: { readonly guardrails: RequestGuardrails | undefined } | undefined = undefined;

  constructor(
    readonly server: McpServerConfig,
    private readonly request: McpRequest,
    private readonly callGuardrails: CallGuardrails,
  ) {
    this.coverage = request.grants.coverage(server.name);
  }

  get guardrails(): RequestGuardrails | undefined {
    return (this.found ??= { guardrails: this.callGuardrails.of(this.request.call, this.server.guardrails) })
      .guardrails;
  }

  allows(tool: string): boolean {
    return this.request.grants.allows(this.server.name, tool) && this.server.exposes(tool);
  }

  /** True for a list that the principal may ask for, and must find empty. */
  hidesList(method: string | undefined): boolean {
    return this.coverage !== 'all' && method !== 'tools/list' && LISTED_IN.has(method ?? '');
  }

  /** Throws a 403 unless the message is allowed. Only the body decides. */
  authorise(message: Message): void {
    const { method } = message;
    if (method === 'tools/call' && !this.allows(message.required('name')))
      throw this.toolRefused(message.required('name'));
    // Without a session of the server's own, the server cannot tell this caller's tasks from those of other callers.
    if (method === 'tasks/list' && this.request.client.session?.relayed === undefined)
      throw forbidden('tool_not_allowed', 'tasks/list needs a session that the server itself keeps.');
    if (method === undefined || this.coverage === 'all') return;
    if (!WITH_ANY_TOOL.test(method))
      throw forbidden(
        'tool_not_allowed',
        `${method} needs the grant "${this.server.name}/*", and this key has only some tools.`,
      );
    const filter = method === 'subscriptions/listen' ? message.params?.get('notifications') : undefined;
    for (const name of [...(filter?.members.keys() ?? [])])
      if (name !== 'toolsListChanged') filter?.set(name, undefined);
  }

  /**
   * Makes a server's message fit for the client, and returns false if the client must not get it. `method` is that of
   * the request that a response is for. A resumed stream replays responses to unknown requests, so shapes decide too.
   */
  async present(message: Message, method?: string): Promise<boolean> {
    const { result } = message;
    if (this.coverage !== 'all' && /^notifications\/(?:resources|prompts)\//.test(message.method ?? '')) return false;
    if (result !== undefined) this.restrict(result, method);
    const describes =
      method === undefined ? result?.get('tools') !== undefined && !result.get('content') : DESCRIBES.test(method);
    const scanner = describes ? undefined : this.guardrails?.output;
    if (scanner === undefined) return true;
    if (message.error !== undefined) message.json.set('result', undefined);
    for (const body of [result, message.error, message.params]) await guardBody(scanner, body);
    return true;
  }

  /** Runs the input guardrails on a client's message other than a call, such as its response to a request for input. */
  async checkInput({ json, params, error }: Message): Promise<void> {
    const scanner = this.guardrails?.input;
    if (scanner === undefined) return;
    await guardParams(scanner, params);
    for (const body of [json.get('result'), error]) await guardBody(scanner, body);
  }

  private restrict(result: Json, method: string | undefined): void {
    const tools = (method ?? 'tools/list') === 'tools/list' ? result.get('tools') : undefined;
    if (tools !== undefined)
      result.set(
        'tools',
        tools.items.filter((tool) => this.allows(tool.get('name')?.string ?? '')),
      );
    // What one key may see must not be cached for another.
    if (result.get('cacheScope') !== undefined) result.set('cacheScope', 'private');
    if (
      method === 'server/discover' &&
      result.get('supportedVersions')?.items.some(({ string = '' }) => string > STATELESS)
    )
      result.set('supportedVersions', [STATELESS]);
    if (this.coverage !== 'all' && (method === 'initialize' || method === 'server/discover'))
      for (const name of ['resources', 'prompts', 'completions']) result.get('capabilities')?.set(name, undefined);
  }

  private toolRefused(tool: string): GatewayError {
    const account = this.request.grants.accountDenying(this.server.name, tool);
    const message = `This key may not use the tool "${this.server.name}/${tool.slice(0, 200)}"`;
    return account === undefined
      ? forbidden('tool_not_allowed', `${message}.`)
      : forbiddenBy(account, 'tool_not_allowed', `${message}, because ${describeAccount(account)} does not allow it.`);
  }
}

/** Returns the refusal of a server that is not granted, which does not tell whether the server exists. */
export function serverRefused(name: string): GatewayError {
  const shown = name.slice(0, 64);
  return forbidden(
    'tool_not_allowed',
    `This key may not use the MCP server "${shown}". An admin can add "${shown}/*" to its tools.`,
  );
}
