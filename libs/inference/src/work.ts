import type { ByteList, Endpoint } from '@sluice/core';
import type { ClientDialect, ClientRequest } from '@sluice/dialects';
import type { Guard, Screen } from '@sluice/guardrails';
import type { Route } from '@sluice/routing';
import type { Filter } from '@sluice/streaming';
import type { Exchange } from './exchange';

/** A whole answer, or the last text of one that has been relayed. */
export type Answer = ByteList | string;

export type Scan = (body: ByteList) => ClientRequest;

/** A request that its caller may make, and where it leads. */
export interface Work {
  readonly request: ClientRequest;
  readonly route: Route;
  /** Its text, as JSON, and the way to make a request of that once guardrails have changed it. Absent if it has none. */
  readonly text?: { readonly body: ByteList; readonly scan: Scan };
  /** Takes what is not in `text` through the guardrails. */
  readonly screen?: (guard: Guard) => Promise<void> | void;
  /** For an answer that is neither JSON nor events, if guardrails can read it. */
  readonly filter?: (screen: Screen) => Filter;
  /** The answer repeats what its client sent, or holds no text. */
  readonly unscreened?: boolean;
  /** Runs after a success, before guardrails see the answer. */
  readonly after?: (answer: Answer) => Promise<void>;
}

/** A request that the gateway answers itself. */
export interface LocalWork {
  readonly route?: undefined;
  readonly answer: () => Promise<ByteList>;
}

/** One route of the API. */
export type Operation = {
  readonly endpoint: Endpoint;
  /** Decides the form of its errors and heartbeats. */
  readonly dialect: ClientDialect;
  /** As it is documented, for traces. */
  readonly path: string;
} & (
  | { readonly scan: Scan; readonly open?: undefined }
  /** `id` is what stands for the parameter in its path. */
  | { readonly open: (exchange: Exchange, id: string) => Promise<Work | LocalWork> }
);
