import { performance } from 'node:perf_hooks';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { GatewayError, NO_USAGE, type AttemptRecord, type NanoUsd } from '@sluice/core';
import { EarlyLimits, withoutTokens, type Call, type LocalRequest, type ResponseBody } from '@sluice/inference';
import { ContentLog, Excerpt } from '@sluice/ledger';
import type { Turn } from '../links/link';
import type { Json } from '../protocol/json';
import type { Message } from '../protocol/message';
import { NAMED_BY } from '../protocol/revisions';
import { givenParameterHeaders } from '../protocol/routing-headers';
import { Mailbox } from '../state/mailbox';
import type { ClientSession } from '../state/client-sessions';
import type { Reply } from '../upstream/reply';
import { guardParams } from './guard-message';
import type { McpRequest } from './mcp-request';
import type { ServerAccess } from './server-access';

const MAX_TOOL_LENGTH = 200;
const MAX_LABELS_PER_SERVER = 500;
const CANCEL_POLL_AFTER_MS = 250;

const CANCELLED = new GatewayError({
  kind: 'cancelled',
  status: 499,
  code: 'client_cancelled',
  message: 'The client cancelled the call.',
});

/** Sends a call to its server. The route supplies the scope and the way to the client. */
export type Relay = (turn: Omit<Turn, 'emit'>) => Promise<Reply>;

/** Does a route's last work on a presented response, before the client gets it. */
type Finish = (response: Message) => Promise<unknown> | void;

export function cancelAddress(session: ClientSession, id: Json | undefined): string {
  return `cancel ${session.id} ${id?.toString()}`;
}

/** Runs the calls that count against limits and have a ledger row: those of tools, prompts and resources. */
@Injectable()
export class MeteredCalls {
  /** The tools of each server that have worked. Clients can make up names, so only these are metric labels. */
  private readonly proven = new LRUCache<string, Set<string>>({ max: 5000 });

  constructor(
    private readonly earlyLimits: EarlyLimits,
    private readonly contentLog: ContentLog,
    private readonly mailbox: Mailbox,
  ) {}

  async plan(
    request: McpRequest,
    access: ServerAccess,
    message: Message,
    relay: Relay,
    finish?: Finish,
  ): Promise<LocalRequest> {
    const { call } = request;
    const { name, price, toolPrices } = access.server;
    const method = message.method as string;
    const given = message.required(NAMED_BY.get(method) as string);
    const tool = method === 'tools/call' ? given.slice(0, MAX_TOOL_LENGTH).toWellFormed() : method;
    const cost = method === 'tools/call' ? (toolPrices.get(given) ?? price) : 0;
    call.accept(withoutTokens(`${name}/${tool}`));
    call.record.configuredModel = `${name}/*`;
    await this.earlyLimits.check(call);
    return { cost, respond: () => this.respond(request, access, message, { tool, cost, relay, finish }) };
  }

  private async respond(
    request: McpRequest,
    access: ServerAccess,
    message: Message,
    { tool, cost, relay, finish }: { tool: string; cost: NanoUsd; relay: Relay; finish?: Finish },
  ): Promise<ResponseBody> {
    const { call, client, scope } = request;
    const { server } = access;
    const scanner = access.guardrails?.input;
    if (scanner !== undefined) await guardParams(scanner, message.params);
    const prompt = call.principal.logsContent ? withoutMeta(message.params) : undefined;
    const stopWatching =
      client.session &&
      this.mailbox.watch(
        cancelAddress(client.session, message.id),
        () => (request.open(), call.cancellation.abort(CANCELLED)),
        CANCEL_POLL_AFTER_MS,
      );

    let sent: { readonly sent: boolean } | undefined;
    // `shown` is set only once `reply` has passed the output guardrails.
    let reply: Reply | undefined, shown: Reply | undefined;
    const startedAt = performance.now();
    const attemptAt = (error: GatewayError | undefined, now: number): AttemptRecord => {
      const { result } = reply?.message ?? {};
      // The server may have run a call that it never responded to. One that asks for input is charged when it ends.
      const isBilled =
        reply === undefined
          ? sent?.sent === true
          : result !== undefined && result.get('resultType')?.string !== 'input_required';
      const billed = isBilled ? cost : 0;
      return {
        provider: `mcp:${server.name}`,
        model: tool,
        target: this.labelOf(server.name, tool, error === undefined),
        outcome: error?.kind ?? 'ok',
        status: reply?.status,
        errorCode: error?.code,
        providerRequestId: undefined,
        durationMs: now - startedAt,
        usage: { ...NO_USAGE, estimated: billed > 0 && reply === undefined },
        cost: billed,
        priceVersion: undefined,
      };
    };
    request.recordSoFar = attemptAt;
    const traced = call.record.trace?.startAttempt({ type: 'mcp', baseUrl: server.url });
    // Headers that repeat an argument must not bypass its redaction.
    const parameterHeaders =
      client.isStateless && !scanner?.enforces ? givenParameterHeaders(call.request.headers) : undefined;
    let failure: GatewayError | undefined;
    try {
      shown = await request.run(server, async () => {
        request.keepAlive();
        const headers = traced && Object.entries(traced).flat();
        reply = await relay({
          scope,
          headers,
          parameterHeaders,
          onSend: (sending) => (sent = sending),
          checkInput: (input) => access.checkInput(input),
        });
        const response = reply.message;
        const finished = response && (await access.present(response, message.method)) && finish?.(response);
        if (finished instanceof Promise) await finished;
        return reply;
      });
      return request.respond(server, shown);
    } catch (error) {
      throw (failure = GatewayError.from(error));
    } finally {
      stopWatching?.();
      request.recordSoFar = undefined;
      call.record.addAttempt(attemptAt(failure, performance.now()));
      if (prompt !== undefined) this.log(call, prompt, shown?.message, failure === undefined);
    }
  }

  private labelOf(server: string, tool: string, hasWorked: boolean): string {
    const tools = this.proven.get(server) ?? new Set();
    if (hasWorked && tools.size < MAX_LABELS_PER_SERVER && !tools.has(tool)) this.proven.set(server, tools.add(tool));
    return tools.has(tool) ? tool : '*';
  }

  private log(
    { record, settings, principal }: Call,
    prompt: Buffer,
    response: Message | undefined,
    isOk: boolean,
  ): void {
    const excerptOf = (bytes: Buffer): Excerpt => new Excerpt(settings.maxContentSize).add(bytes);
    const body = response?.result ?? response?.error;
    const [input, output] = [excerptOf(prompt), body && excerptOf(withoutMeta(body))];
    const isExported = isOk || settings.exportFailedContent;
    this.contentLog.add(record.id, principal.teamId as string, input, output, isExported);
    if (!isExported || record.trace?.wantsContent !== true) return;
    const isTruncated = input.isCut || output?.isCut === true;
    record.trace.content = {
      system: undefined,
      input: input.text,
      output: output?.text,
      isTruncated,
      conversation: undefined,
      isToolCall: true,
    };
  }
}

/** The protocol's own members are left out of the content log, since `requestState` can hold a server's secrets. */
function withoutMeta(body: Json | undefined): Buffer {
  return body?.copy().set('_meta', undefined).set('requestState', undefined).toBuffer() ?? Buffer.alloc(0);
}
