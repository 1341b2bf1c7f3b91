import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { McpServerConfig } from '@sluice/catalog';
import { GatewayError, invalidRequest, type GatewayErrorFields } from '@sluice/core';
import { ListeningStreams } from '../calls/listening-streams';
import { Json } from '../protocol/json';
import { Message } from '../protocol/message';
import { ownerOf } from '../state/client-sessions';
import { Mailbox } from '../state/mailbox';
import { Seal } from '../state/seal';
import { replyWith, type Reply } from '../upstream/reply';
import { Scope } from '../upstream/scope';
import type { Client, Turn } from './link';

/** How long the replica that holds a call has to acknowledge the client's input. */
const ACKNOWLEDGE_MS = 5000;
const INPUT_KEY = 'input';

/** Asks the client for input, and returns its response. */
export type Ask = (request: Message) => Promise<Json>;

/** How a round of a call ended, as one replica tells another. */
type Outcome = { readonly status: number; readonly message?: string } | { readonly failure: GatewayErrorFields };

/**
 * A session-based server asks for input in the middle of a call, while a stateless client expects the call to end and
 * then repeats it with the input. The server's call is parked on its replica meanwhile, and is not sent again.
 */
@Injectable()
export class ParkedCalls {
  constructor(
    private readonly mailbox: Mailbox,
    private readonly seal: Seal,
    private readonly streams: ListeningStreams,
  ) {}

  /** Resolves when `work` ends or first asks for input. In the second case, it goes on in the background. */
  run(
    client: Client,
    server: McpServerConfig,
    message: Message,
    turn: Turn,
    work: (turn: Turn, ask: Ask) => Promise<Reply>,
  ): Promise<Reply> {
    const context = contextOf(client, server, message);
    return new Promise((resolve, reject) => {
      let deliver = (outcome: Reply | GatewayError): unknown =>
        outcome instanceof GatewayError ? reject(outcome) : resolve(outcome);
      let release: (() => void) | undefined = undefined;
      const done = Scope.within(server.timeout, server.name, (scope) => {
        const unlink = turn.scope.onAbort((reason) => scope.abort(reason));
        const ask: Ask = async ({ method, params }) => {
          release ??= this.streams.take(client.principal);
          unlink();
          const key = randomUUID();
          const input = this.mailbox.receive(`input ${key}`, scope);
          const inputRequests = { [INPUT_KEY]: { method, params: params?.set('elicitationId', undefined) ?? {} } };
          const result = { resultType: 'input_required', inputRequests, requestState: this.seal.close(key, context) };
          const [text] = await Promise.all([input, deliver(replyWith(Message.result(0, result)))]);
          deliver = (outcome) => this.mailbox.send(`outcome ${key}`, JSON.stringify(toOutcome(outcome)));
          await this.mailbox.send(`taken ${key}`, '');
          return Json.parse(Buffer.from(text));
        };
        return work({ ...turn, scope, emit: (inner, fields) => (release ? undefined : turn.emit(inner, fields)) }, ask);
      });
      // If the outcome cannot be delivered, the client's request times out.
      done
        .catch((error: unknown) => GatewayError.from(error))
        .then((outcome) => (release?.(), deliver(outcome)))
        .catch(() => undefined);
    });
  }

  /** Takes the client's input to the parked call, on whichever replica it is, and returns how the call goes on. */
  async resume(client: Client, server: McpServerConfig, message: Message, { scope, onSend }: Turn): Promise<Reply> {
    const key = this.seal.open<string>(
      message.params?.get('requestState')?.string ?? '',
      contextOf(client, server, message),
    );
    const input = message.params?.get('inputResponses')?.get(INPUT_KEY);
    if (key === undefined) throw invalidRequest('invalid_params', '"requestState" does not belong to this request.');
    if (input === undefined)
      throw invalidRequest('invalid_params', `"inputResponses" must have the key "${INPUT_KEY}".`);
    const ending = this.mailbox.receive(`outcome ${key}`, scope);
    ending.catch(() => undefined);
    const taken = this.mailbox.receive(`taken ${key}`, scope).then(() => true);
    // The call goes on even if the client leaves before its input is acknowledged.
    const sending = { sent: true };
    onSend?.(sending);
    const [isTaken] = await Promise.all([
      Promise.race([taken, scope.sleep(ACKNOWLEDGE_MS)]),
      this.mailbox.send(`input ${key}`, input.toString()).catch((error: unknown) => {
        sending.sent = false;
        throw error;
      }),
    ]);
    sending.sent = isTaken === true;
    if (!isTaken)
      throw invalidRequest(
        'input_expired',
        'The call that asked for this input is over: it timed out, or its replica stopped.',
      );
    const outcome = JSON.parse(await ending) as Outcome;
    if ('failure' in outcome) throw new GatewayError(outcome.failure);
    if (outcome.message === undefined) return { status: outcome.status };
    // A request for input is nested more deeply here than the server sent it, which can take it over the limit.
    const response = Message.read(Buffer.from(outcome.message));
    return response === undefined ? { status: 502 } : { status: outcome.status, message: response };
  }
}

function toOutcome(outcome: Reply | GatewayError): Outcome {
  if (!(outcome instanceof GatewayError)) return { status: outcome.status, message: outcome.message?.json.toString() };
  const { kind, status, code, message } = outcome;
  return { failure: { kind, status, code, message } };
}

/** The price and the permission are those of the repeated request, so it must name the same tool. */
function contextOf({ principal }: Client, server: McpServerConfig, { method, name }: Message): string {
  return JSON.stringify(['parked', ownerOf(principal), server.name, method, name]);
}
