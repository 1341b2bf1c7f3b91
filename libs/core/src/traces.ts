import type { RequestHead } from './header';
import type { RequestRecord, RequestTrace } from './request-record';

/** Lets the call runner start a trace without importing the tracing library. */
export class Traces {
  /** Absent while tracing is off. */
  start: ((request: RequestHead, record: RequestRecord, route: string) => RequestTrace) | undefined = undefined;
}
