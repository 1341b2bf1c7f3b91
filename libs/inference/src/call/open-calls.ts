import { Injectable } from '@nestjs/common';
import { GatewayError, RequestRecord } from '@sluice/core';
import { OpenRequests } from '@sluice/http-server';
import { Ledger } from '@sluice/ledger';
import { Watchdog } from '@sluice/streaming';
import { Adapters } from './adapters';
import { Call, type CallOwner } from './call';

/** The calls that are under way. The watchdog checks their deadlines, and shutdown can abort them. */
@Injectable()
export class OpenCalls implements CallOwner {
  constructor(
    private readonly watchdog: Watchdog<Call>,
    private readonly openRequests: OpenRequests,
    private readonly ledger: Ledger,
    private readonly adapters: Adapters,
  ) {}

  add(call: Call): void {
    this.watchdog.watch(call);
    this.openRequests.add();
  }

  remove(call: Call): void {
    this.watchdog.unwatch(call);
    this.openRequests.remove();
  }

  journalInProgress(record: RequestRecord): void {
    this.ledger.noteOpen(record);
  }

  addHeaders(call: Call, headers: string[]): void {
    this.adapters.current?.addHeaders(call, headers);
  }

  /** Ends every call with an error that its client can see. */
  abortAll(): void {
    const error = new GatewayError({
      kind: 'gateway',
      status: 503,
      code: 'shutting_down',
      message: 'The gateway shut down before this request was complete. Send it again.',
      retryAfterMs: 1000,
    });
    for (const call of [...this.watchdog.watched]) call.cancellation.abort(error);
  }
}
