import type { IncomingMessage } from 'node:http';
import type { RequestRecord, RequestTrace } from './request-record';

/** Where the pipeline meets tracing. */
export class Traces {
  /** Absent while tracing is off. */
  start: ((request: IncomingMessage, record: RequestRecord, route: string) => RequestTrace) | undefined = undefined;
}
