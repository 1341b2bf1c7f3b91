import { performance } from 'node:perf_hooks';
import type { ToolGrants } from '@sluice/auth';
import { ByteList, GatewayError, header, type AttemptRecord } from '@sluice/core';
import type { Call, LocalRequest, ResponseBody } from '@sluice/inference';
import type { Client } from '../links/link';
import { toEvent, type JsonRpcErrors } from '../protocol/json-rpc-errors';
import type { Message } from '../protocol/message';
import { failureOf, type Reply } from '../upstream/reply';
import { Scope, timedOut } from '../upstream/scope';

/** The server that handles a request, or the gateway itself. Errors name it, and its timeout applies. */
export interface Subject {
  readonly name: string;
  readonly timeout: number;
}

/** One HTTP request of an MCP client. It writes the response: JSON, unless something has to be sent ahead of the result. */
export class McpRequest {
  readonly scope: Scope;
  /** Called several times a second while the work runs. */
  onTick: ((now: number) => void) | undefined = undefined;
  /** Returns the attempt that the ledger should have if this process died now. */
  recordSoFar: ((error: GatewayError, now: number) => AttemptRecord | undefined) | undefined = undefined;
  private subject: Subject | undefined = undefined;
  private deadline = Infinity;
  private readonly acceptsEvents: boolean;

  constructor(
    readonly call: Call,
    readonly client: Client,
    readonly grants: ToolGrants,
    private readonly errors: JsonRpcErrors,
  ) {
    this.scope = new Scope((bytes) => call.capacity.takeForResponse(bytes));
    this.acceptsEvents = /text\/event-stream|\*\/\*/.test(header(call.request.headers, 'accept') ?? '*/*');
  }

  /** Returns a request that no account's limits apply to. */
  control(subject: Subject, work: () => Promise<Reply> | Reply): LocalRequest {
    return { skipsAdmission: true, respond: async () => this.respond(subject, await this.run(subject, work)) };
  }

  /** Runs work within the subject's timeout, and until the call is aborted. */
  async run(subject: Subject, work: () => Promise<Reply> | Reply): Promise<Reply> {
    const { cancellation, deadlines, response } = this.call;
    const startedAt = performance.now();
    [this.subject, this.deadline] = [subject, startedAt + subject.timeout];
    deadlines.clear();
    cancellation.throwIfAborted();
    cancellation.enter({
      abort: (error) => this.scope.abort(error),
      tick: (now) => this.tick(now),
      recordSoFar: (error, now) => this.recordSoFar?.(error, now),
    });
    try {
      return await work();
    } finally {
      // A heartbeat could otherwise start a stream after the response had been chosen to be JSON.
      response.writer.sendsHeartbeats = false;
      [this.deadline, this.onTick] = [Infinity, undefined];
      this.scope.end();
      deadlines.addWait(performance.now() - startedAt);
    }
  }

  /** Fills a long silence with comments, which turns the response into a stream. */
  keepAlive(): void {
    this.call.response.writer.sendsHeartbeats = this.acceptsEvents;
  }

  /** Sends the headers of a stream, unless they have been sent. */
  open(): void {
    if (!this.call.response.writer.headersSent) void this.write(': open\n\n');
  }

  /** Sends an event. Returns a promise while the client is behind. */
  send(message: Message | undefined, fields: string): Promise<void> | undefined {
    this.call.capacity.dropResponseBytes();
    if (!this.acceptsEvents || this.scope.reason !== undefined) return undefined;
    return this.write(message === undefined ? `${fields}data: \n\n` : toEvent(message.json.latin1, fields));
  }

  /** Returns the end of a successful response, or throws the error that carries the server's own failure. */
  respond({ name }: Subject, reply: Reply): ResponseBody {
    const failure = this.failureIn(name, reply);
    if (failure !== undefined) throw failure;
    const { message, status, fields = '' } = reply;
    const { writer } = this.call.response;
    if (writer.headersSent) return message === undefined ? '' : toEvent(message.json.latin1, fields);
    if (message !== undefined) return ByteList.of(message.json.toBuffer());
    writer.rawFormat = { status, contentType: 'text/plain' };
    return new ByteList();
  }

  private failureIn(server: string, reply: Reply): GatewayError | undefined {
    const { message, status, fields = '' } = reply;
    this.errors.eventFields = fields;
    if (status >= 300 || message?.error !== undefined) return failureOf(server, reply, message?.json.toString());
    if (message?.result?.get('isError')?.latin1 !== 'true') return undefined;
    const text = `The tool at the MCP server "${server}" reported an error.`;
    return new GatewayError({
      kind: 'request',
      status,
      code: 'tool_error',
      message: text,
      relayedBody: message.json.toString(),
    });
  }

  private write(text: string): Promise<void> | undefined {
    const { response } = this.call;
    response.commit(undefined);
    if (response.writer.write(text)) return undefined;
    const drained = this.scope.race(new Promise<void>((resolve) => response.writer.whenDrained(resolve)));
    // The work notices an abort itself, at its next step.
    return drained.catch(() => undefined);
  }

  private tick(now: number): void {
    const { name, timeout } = this.subject as Subject;
    if (now >= this.deadline) this.call.cancellation.abort(timedOut(name, timeout));
    else this.onTick?.(now);
  }
}
