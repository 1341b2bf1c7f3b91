import { randomUUID } from 'node:crypto';
import type { Authenticator } from '@sluice/auth';
import { ByteList, GatewayError, formatSize, invalidRequest, type RequestHeaders } from '@sluice/core';
import {
  CLIENT_DIALECTS,
  SocketTurn,
  checkStartsTurn,
  readClientEvent,
  socketErrorEvent,
  steeringRefusal,
  warmUpEvents,
} from '@sluice/dialects';
import { BufferedRequest, type ClientSocket, type ClientSocketListener } from '@sluice/http-server';
import type { Call } from '../call/call';
import type { CallRunner } from '../call/call-runner';
import type { EndpointRoute, LocalRequest, RoutedRequest } from '../call/routed-request';
import type { RequestResolver } from '../endpoints/request-resolver';
import type { CodecThread } from '../thread/codec-thread';
import type { KeptTurns } from './kept-turns';
import { TurnWriter } from './turn-writer';

/** The most messages, and the most bytes in them, that may wait for the turn that is under way. */
const MAX_WAITING = 16;
const MAX_WAITING_SIZE = 2 ** 20;

const PATH = '/v1/responses';
const [NORMAL, POLICY_VIOLATION, SERVICE_RESTART] = [1000, 1008, 1012];

/** What all of a process's sessions share. */
interface SessionServices {
  readonly authenticator: Authenticator;
  readonly runner: CallRunner;
  readonly resolver: RequestResolver;
  readonly thread: CodecThread;
  readonly keptTurns: KeptTurns;
}

/** One WebSocket of the Responses API. Its turns run one after another, and each is a call of its own. */
export class ResponsesSession implements ClientSocketListener {
  private readonly id = randomUUID();
  private readonly headers: RequestHeaders;
  private readonly waiting: ByteList[] = [];
  /** The writer of the turn that is under way. */
  private writer: TurnWriter | undefined = undefined;
  private endReason: GatewayError | undefined = undefined;

  constructor(
    private readonly socket: ClientSocket,
    headers: RequestHeaders,
    private readonly shared: SessionServices,
  ) {
    // A provider gets each turn over HTTP, where the beta of the WebSocket transport means nothing.
    const { 'openai-beta': betas = '', ...others } = headers;
    const kept = String(betas).replace(/responses_websockets=[^,]*,?\s*/g, '');
    this.headers = kept === '' ? others : { ...others, 'openai-beta': kept };
  }

  message(message: Buffer): void {
    const refusal = steeringRefusalOf(message);
    if (refusal === undefined) this.waiting.push(ByteList.of(message));
    else this.socket.send(refusal);
    if (this.writer === undefined) void this.runWaiting();
    else if (this.waiting.length > MAX_WAITING || sizeOf(this.waiting) > MAX_WAITING_SIZE) {
      const limit = `${MAX_WAITING} messages or ${formatSize(MAX_WAITING_SIZE)}`;
      const text = `Over ${limit} are waiting for the response that is under way. Send each turn when the last has ended.`;
      this.close(invalidRequest('too_many_waiting_messages', text), POLICY_VIOLATION);
    }
    // A client that reads nothing must not make the replies to its messages pile up.
    if (this.socket.unsentBytes > MAX_WAITING_SIZE) {
      this.socket.pause();
      this.socket.whenDrained(() => this.socket.resume());
    }
  }

  ending(reason: GatewayError): void {
    this.endReason = reason;
    if (this.writer === undefined) this.close(reason, reason.status >= 500 ? SERVICE_RESTART : NORMAL);
  }

  closed(reason: GatewayError): void {
    this.shared.keptTurns.delete(this.id);
    this.writer?.closed(reason);
  }

  private async runWaiting(): Promise<void> {
    while (this.waiting.length > 0 && this.socket.isOpen && this.endReason === undefined)
      await this.run(this.waiting.shift() as ByteList);
    this.writer = undefined;
    if (this.endReason !== undefined) this.ending(this.endReason);
  }

  private async run(message: ByteList): Promise<void> {
    const { authenticator, runner, keptTurns } = this.shared;
    const writer = (this.writer = new TurnWriter(this.socket));
    // The key is checked for each turn, since it may have been revoked or changed since the connection opened.
    const principal = Promise.resolve().then(() => authenticator.authenticate(this.headers));
    const route: EndpointRoute = { endpoint: 'responses', path: PATH, resolve: (call) => this.resolve(call, writer) };
    const request = new BufferedRequest(PATH, this.headers, message);
    const result = await runner.run(principal, { route, message: request }, writer);
    keptTurns.complete(this.id, result instanceof GatewayError ? undefined : writer.lastEvent);
    if (result instanceof GatewayError && result.status === 401) this.socket.close(POLICY_VIOLATION, result.code);
  }

  private async resolve(call: Call, writer: TurnWriter): Promise<RoutedRequest | LocalRequest> {
    const { resolver, thread, keptTurns } = this.shared;
    const message = await call.readBody();
    takeMemory(call, message.length);
    const event = await thread.job(call, 'readClientEvent', message);
    checkStartsTurn(event);
    const turn = new SocketTurn(message, event, keptTurns.get(this.id));
    // Only the latest turn is kept, and the specification has a failed continuation forget the turn that it continued.
    keptTurns.delete(this.id);
    writer.previousId = turn.previous?.id;
    const body = turn.body();
    if (body.length > call.settings.maxBodySize) throw conversationTooLarge(call.settings.maxBodySize);
    takeMemory(call, turn.previous?.items.length ?? 0);
    if (turn.needsKeeping && this.socket.isOpen) keptTurns.set(this.id, call.principal.queueLane, turn.conversation());
    message.clear();
    const { scanRequest } = CLIENT_DIALECTS.responses;
    if (event.generates) return resolver.resolve(call, body, scanRequest);
    call.received(body);
    const request = await thread.scan(call, body, scanRequest);
    call.acceptUnmetered(request, resolver.permitted(call, request));
    const respond = (): Promise<ByteList> => {
      writer.write(warmUpEvents(call.record, request.model, event.previousId));
      return Promise.resolve(new ByteList());
    };
    return { respond };
  }

  private close(error: GatewayError, code: number): void {
    this.socket.send(socketErrorEvent(error.status, CLIENT_DIALECTS.responses.errorBody(error)));
    this.socket.close(code, error.code);
  }
}

/** Steering is refused at once, during the response that it is for. Any other message is left to its turn. */
function steeringRefusalOf(message: Buffer): string | undefined {
  if (message.length > MAX_WAITING_SIZE || !message.includes('"response.steer"')) return undefined;
  try {
    const event = readClientEvent(ByteList.of(message));
    return event.type === 'response.steer' ? steeringRefusal(message, event) : undefined;
  } catch {
    return undefined;
  }
}

function takeMemory(call: Call, bytes: number): void {
  const refusal = call.capacity.take(bytes);
  if (refusal !== undefined) throw refusal;
}

function sizeOf(messages: readonly ByteList[]): number {
  return messages.reduce((sum, { length }) => sum + length, 0);
}

function conversationTooLarge(limit: number): GatewayError {
  const message = `The conversation is larger than the limit of ${formatSize(limit)}. Compact it, or start a new one.`;
  return new GatewayError({ kind: 'request', status: 413, code: 'request_too_large', message });
}
