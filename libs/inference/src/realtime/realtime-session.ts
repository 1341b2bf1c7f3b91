import { Logger } from '@nestjs/common';
import type { Principal } from '@sluice/auth';
import type { ConfigStore } from '@sluice/config';
import { GatewayError, invalidRequest } from '@sluice/core';
import { objectOf, type JsonObject } from '@sluice/dialects';
import type { ClientSocket, ClientSocketListener } from '@sluice/http-server';
import type { Capacity, CapacityLease } from '@sluice/limits';
import { shareHolderOf } from '../call/share-holder';
import { checkNoFiles, errorEvent, readClientEvent, typeOfProviderEvent } from './events';
import { Inbox } from './inbox';
import { connectionLost, timedOut, type ProviderSocket } from './provider-sockets';
import { SessionMeter, type MeterOwner } from './session-meter';
import { SessionModels } from './session-models';
import type { SessionPolicy } from './session-policy';
import type { SessionTerms, TurnCalls } from './turn-calls';

const CHECK_INTERVAL_MS = 2000;
/** How long the provider has to report the usage of what was under way when the client's socket closed. */
const USAGE_GRACE_MS = 2000;
/** The client is not read while this much waits for the provider. A larger message counts against the replica's memory. */
const HIGH_WATER_MARK = 256 * 1024;

const CLOSE = { normal: 1000, goingAway: 1001, policyViolation: 1008, internalError: 1011 } as const;

const logger = new Logger('Realtime');

export interface SessionServices {
  readonly config: ConfigStore;
  readonly capacity: Capacity;
  readonly policy: SessionPolicy;
  readonly calls: TurnCalls;
}

/** Relays events between a client and a provider, and ends the session when it may not go on. */
export class RealtimeSession implements ClientSocketListener, MeterOwner {
  private readonly models: SessionModels;
  private readonly meter: SessionMeter;
  private readonly fromClient: Inbox;
  private readonly fromProvider: Inbox;
  private timer: NodeJS.Timeout | undefined = undefined;
  /** Why the session will end when its responses have. */
  private drainReason: GatewayError | undefined = undefined;
  /** Why the session has ended for the client. The provider may still be read for its usage. */
  private endReason: GatewayError | undefined = undefined;
  private stopWaitingForClient: (() => void) | undefined = undefined;
  private relayedAt = 0;

  constructor(
    private readonly client: ClientSocket,
    private readonly upstream: ProviderSocket,
    private readonly terms: SessionTerms,
    private principal: Principal,
    private readonly services: SessionServices,
  ) {
    this.models = new SessionModels(terms.model, services.policy);
    this.meter = new SessionMeter(terms, this.models, services.calls, this);
    this.fromClient = new Inbox(client, (thrown) => this.end(GatewayError.from(thrown)));
    this.fromProvider = new Inbox(upstream.socket, (thrown) => this.end(GatewayError.from(thrown)));
  }

  start(): void {
    const { socket, early } = this.upstream;
    const receive = (bytes: Buffer, isBinary = false): void => this.fromProvider.add(() => this.relay(bytes, isBinary));
    const closed = (code: number): void => this.fromProvider.add(() => this.providerClosed(code));
    this.timer = setInterval(() => void this.check(), CHECK_INTERVAL_MS).unref();
    socket
      .removeAllListeners('message')
      .removeAllListeners('close')
      .on('message', receive)
      .on('close', closed)
      .resume();
    for (const bytes of early.splice(0)) receive(bytes);
    if (socket.readyState === socket.CLOSED) closed(CLOSE.internalError);
    this.client.listen(this);
  }

  message(bytes: Buffer, isBinary: boolean): void {
    this.fromClient.add(() => {
      let fields: JsonObject | undefined;
      try {
        if (isBinary) throw invalidRequest('invalid_event', 'The Realtime API takes only text messages.');
        const event = readClientEvent(bytes);
        fields = event.fields;
        this.meter.estimator.noteClientEvent(event.type, bytes.length);
        return fields === undefined ? this.forward(bytes) : this.forwardParsed(fields);
      } catch (thrown) {
        return this.refuse(thrown, fields?.event_id);
      }
    });
  }

  ending(reason: GatewayError): void {
    this.drainReason ??= reason;
    this.fromProvider.add(() => this.closeIfDone());
  }

  closed(reason: GatewayError): void {
    this.windDown(reason);
  }

  end(reason: GatewayError): void {
    if (this.endReason !== undefined) return;
    if (reason.cause !== undefined) logger.error(reason.cause);
    this.client.send(errorEvent(reason));
    this.client.close(closeCodeFor(reason), reason.code);
    this.windDown(reason);
  }

  responseStarted(id: string): void {
    if (this.endReason !== undefined) this.cancel(id);
  }

  private forwardParsed(event: JsonObject): Promise<void> | void {
    const isResponse = event.type === 'response.create';
    const settings = objectOf(isResponse ? event.response : event.session);
    checkNoFiles(settings);
    this.models.resolve(this.principal, settings);
    const sent = Buffer.from(JSON.stringify(event));
    if (!isResponse) return this.forward(sent);
    if (this.drainReason !== undefined) throw this.drainReason;
    if (this.endReason !== undefined) return;
    let written: Promise<void> | void;
    const send = (): boolean => {
      if (this.endReason === undefined) written = this.write(sent, undefined);
      return this.endReason === undefined;
    };
    return this.meter.request(event, send).then(
      () => written,
      (error: GatewayError) => (endsSession(error) ? this.ending(error) : this.refuse(error, event.event_id)),
    );
  }

  private forward(bytes: Buffer): Promise<void> | void {
    if (this.endReason !== undefined) return;
    if (bytes.length <= HIGH_WATER_MARK) return this.write(bytes, undefined);
    const memory = this.services.capacity.acquire(shareHolderOf(this.principal));
    const refusal = memory.take(bytes.length);
    if (refusal === undefined) return this.write(bytes, memory);
    memory.release();
    throw refusal;
  }

  /** Returns a promise if the provider is behind, which ends the session if that lasts too long. */
  private write(bytes: Buffer, memory: CapacityLease | undefined): Promise<void> | void {
    const { socket, provider } = this.upstream;
    if (socket.bufferedAmount + bytes.length <= HIGH_WATER_MARK) return socket.send(bytes, { binary: false });
    const { sendTimeout } = this.services.config.current.settings;
    const stalled = setTimeout(() => this.end(timedOut(provider, sendTimeout)), sendTimeout).unref();
    return new Promise((resolve) =>
      socket.send(bytes, { binary: false }, () => {
        clearTimeout(stalled);
        memory?.release();
        resolve();
      }),
    );
  }

  /** Refuses one event of the client's. The session goes on. */
  private refuse(thrown: unknown, eventId: unknown): Promise<void> | void {
    if (!(thrown instanceof GatewayError)) throw thrown;
    return this.deliver(errorEvent(thrown, eventId), false);
  }

  private relay(bytes: Buffer, isBinary: boolean): Promise<void> | void {
    const type = isBinary ? '' : typeOfProviderEvent(bytes);
    const journalled = this.meter.observe(type, bytes);
    const send = (): Promise<void> | void => {
      const taken = this.deliver(type === 'error' ? this.upstream.provider.scrub(bytes.toString()) : bytes, isBinary);
      this.closeIfDone();
      return taken;
    };
    return journalled instanceof Promise ? journalled.then(send) : send();
  }

  /** Returns a promise if the client is behind. */
  private deliver(message: Buffer | string, isBinary: boolean): Promise<void> | void {
    if (this.client.send(message, isBinary)) return;
    return new Promise((resolve) => {
      const other = this.stopWaitingForClient;
      this.stopWaitingForClient = (): void => (other?.(), resolve());
      this.client.whenDrained(() => {
        this.stopWaitingForClient = undefined;
        this.relayedAt = performance.now();
        resolve();
      });
    });
  }

  private closeIfDone(): void {
    if (this.endReason === undefined) {
      if (this.drainReason !== undefined && this.meter.responses.length === 0) this.end(this.drainReason);
    } else if (this.meter.isIdle) this.upstream.socket.close(CLOSE.normal);
  }

  /** Cancels the open responses, whose `response.done` then reports exactly what they used. */
  private windDown(reason: GatewayError): void {
    if (this.endReason !== undefined) return;
    this.endReason = reason;
    clearInterval(this.timer);
    this.timer = setTimeout(() => this.upstream.socket.terminate(), USAGE_GRACE_MS).unref();
    this.stopWaitingForClient?.();
    for (const { id } of this.meter.responses) if (id !== undefined) this.cancel(id);
    this.closeIfDone();
  }

  private cancel(id: string): void {
    this.upstream.socket.send(JSON.stringify({ type: 'response.cancel', response_id: id }));
  }

  private providerClosed(code: number): void {
    const lost = connectionLost(this.upstream.provider);
    if (code === CLOSE.normal && this.meter.isIdle) {
      this.client.close(CLOSE.normal);
      this.windDown(lost);
    } else this.end(lost);
    clearTimeout(this.timer);
    this.meter.cut(this.endReason ?? lost);
  }

  /** Applies what may have changed while the session was quiet. An outage of the database ends no session. */
  private async check(): Promise<void> {
    const { policy, config } = this.services;
    const { streamIdleTimeout } = config.current.settings;
    const before = performance.now() - streamIdleTimeout;
    if (!this.meter.isIdle && !this.fromProvider.isPaused && this.relayedAt < before) {
      const error = timedOut(this.upstream.provider, streamIdleTimeout);
      if (this.meter.responses.some(({ heardAt }) => heardAt < before)) return this.end(error);
      this.meter.cut(error, before);
    }
    try {
      this.principal = await policy.authenticate(this.terms.headers);
      policy.permitted(this.principal, this.terms.model.name);
      const spent = await policy.spentBudget(this.principal);
      if (spent !== undefined) this.ending(spent);
    } catch (thrown) {
      const error = GatewayError.from(thrown);
      if (endsSession(error)) this.end(error);
    }
  }
}

/** True for a refusal that waiting would not lift, as opposed to a rate limit or an overload. */
function endsSession({ status, code }: GatewayError): boolean {
  return status === 401 || status === 403 || status === 404 || code === 'insufficient_quota';
}

function closeCodeFor({ status, code }: GatewayError): number {
  if (code === 'shutting_down') return CLOSE.goingAway;
  return status < 500 ? CLOSE.policyViolation : CLOSE.internalError;
}
