import { ByteList, type Endpoint, type NanoUsd } from '@sluice/core';
import type { ClientRequest } from '@sluice/dialects';
import { RequestGuardrails, GuardrailScanner } from '@sluice/guardrails';
import type { ObjectRow } from '@sluice/provider-objects';
import type { AttemptFunction, Route } from '@sluice/routing';
import type { StreamFilter } from '@sluice/streaming';
import { Call } from './call';
import type { ErrorFormat, ResponseBody } from './call-response';

/** Checks a JSON body and finds its model, without parsing it. Throws a 400 if the body is invalid. */
export type Scan = (body: ByteList) => ClientRequest;

/** A request that its principal is allowed to make, with the targets that can serve it. Middleware may replace it. */
export interface RoutedRequest {
  readonly request: ClientRequest;
  readonly route: Route;
  /** The JSON that guardrails and the cache read, and how to scan it again after a change. Absent if there is none. */
  readonly json?: { readonly body: ByteList; readonly scan: Scan };
  /** Makes each attempt in place of an HTTP request, once the target's budgets and quota allow it. */
  readonly attempt?: AttemptFunction<ResponseBody>;
  /** Runs the input guardrails on content that is not in `json`, such as an uploaded file. */
  readonly checkInput?: (requestGuardrails: RequestGuardrails) => Promise<void> | void;
  /** Returns the output guardrails' filter for a response that is neither JSON nor events. */
  readonly outputFilter?: (scanner: GuardrailScanner) => StreamFilter;
  /** True if the response holds no text, or only repeats what the client sent. */
  readonly skipsOutputGuardrails?: boolean;
  /** True if the response describes a new file, which must be registered to its owner. */
  readonly createsFile?: boolean;
  /** Runs after a success, before the output guardrails see the response. */
  readonly onSuccess?: (body: ResponseBody) => Promise<void>;
  /** The ids of the files and stored responses that the request refers to. Set by the ownership middleware. */
  readonly referencedIds?: readonly string[];
  /** The objects in `referencedIds` that the principal owns. Set by the ownership middleware. */
  readonly referencedObjects?: readonly ObjectRow[];
  /** The guardrails that apply. Set by the input guardrails' middleware. */
  readonly requestGuardrails?: RequestGuardrails;
}

/** A request that no model serves, so that it skips the middleware and the attempt loop. */
export interface LocalRequest {
  readonly route?: undefined;
  /** What to reserve under the principal's budgets. */
  readonly cost?: NanoUsd;
  /** True for a protocol's housekeeping, which counts against no limit and has no ledger row. */
  readonly skipsAdmission?: boolean;
  readonly respond: () => Promise<ResponseBody>;
}

/** How one path of an endpoint reads its request. */
export type EndpointRoute = {
  readonly endpoint: Endpoint;
  /** The documented path, which traces show. */
  readonly path: string;
  /** True if only the body shows whether limits apply. `resolve` then checks the early limits itself. */
  readonly defersLimits?: boolean;
  /** Replaces the format of the endpoint's dialect. */
  readonly errorFormat?: ErrorFormat;
} & RequestReading;

/** With `scan`, the call runner reads the JSON body and routes it by its model. With `resolve`, the route does that. */
export type RequestReading =
  | { readonly scan: Scan; readonly resolve?: undefined }
  | { readonly resolve: (call: Call) => Promise<RoutedRequest | LocalRequest> };
