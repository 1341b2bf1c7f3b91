import { Injectable } from '@nestjs/common';
import { ByteList } from '@sluice/core';
import type { ClientRequest } from '@sluice/dialects';
import type { ErrorAdapter } from '@sluice/http-server';
import type { Route } from '@sluice/routing';
import { Call } from './call';
import type { Scan } from './routed-request';

export interface AdaptedRequest {
  /** The body without the fields that were meant for the gateway. */
  readonly body: ByteList;
  /** The scan of `body`. Absent if the body has changed since the adapter scanned it. */
  readonly request: ClientRequest | undefined;
  /** Applies those fields to the route. Called once the principal is known to be allowed the model. */
  readonly applyToRoute: (route: Route) => Route;
}

/** Adds another gateway's conventions to every call, so that its clients keep working. LiteLLM's is the only one. */
export interface Adapter extends Pick<ErrorAdapter, 'reformat'> {
  /** Called with each JSON body, in place of `scan`. */
  adapt(call: Call, body: ByteList, scan: Scan): AdaptedRequest;
  /** Called before the response's headers are sent. `headers` holds alternating names and values. */
  addHeaders(call: Call, headers: string[]): void;
  /** Called when the call's record is complete. */
  settled(call: Call): void;
}

/** Holds the adapter, if one is loaded. */
@Injectable()
export class Adapters {
  current: Adapter | undefined = undefined;
}
