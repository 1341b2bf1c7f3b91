import { Injectable } from '@nestjs/common';
import type { ByteList, GatewayError } from '@sluice/core';
import type { ClientDialect, ClientRequest } from '@sluice/dialects';
import type { Route } from '@sluice/routing';
import type { Exchange } from './exchange';
import type { Scan } from './work';

export interface Adapted {
  /** Without the fields that were meant for the gateway. */
  readonly body: ByteList;
  readonly request: ClientRequest;
  /** Acts on those fields, once the caller is known to be allowed this route. */
  readonly steer: (route: Route) => Route;
}

/** Another gateway's conventions, laid over this one's. */
export interface Adapter {
  adapt(exchange: Exchange, body: ByteList, scan: Scan): Adapted;
  /** Adds names and values in turn. */
  addHeaders(exchange: Exchange, headers: string[]): void;
  /** The same failure, as the client is to see it. */
  restate(error: GatewayError, dialect: ClientDialect): GatewayError;
  /** The refusal for a path that has no route, if it is not the usual one. */
  unrouted(method: string, path: string): GatewayError | undefined;
  /** Its record is complete. */
  settled(exchange: Exchange): void;
}

/** Where the pipeline meets an adapter. */
@Injectable()
export class Adapters {
  current: Adapter | undefined = undefined;
}
