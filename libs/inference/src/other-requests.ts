import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { AuthenticatedRequest } from '@sluice/auth';
import { GatewayError, RequestRecord, RequestRecords } from '@sluice/core';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { Adapters } from './adapters';
import { clientRequestId } from './headers';
import { OpenExchanges } from './open-exchanges';
import { Operations } from './operations';
import { failures, refuseRequest } from './refusals';

/** These are asked every few seconds, and would drown the log. */
const UNRECORDED = /^\/(?:health\/|metrics$)/;

const MAX_SHOWN_PATH = 200;

const HINTS = [
  ['/v1/v1/', ' The base URL has one /v1 too many.'],
  ['/health', ' The probes are /health/live and /health/ready.'],
] as const;

/** Gives each request that does not enter the pipeline an id and a record, and refuses those that match no route. */
@Injectable()
export class OtherRequests implements OnModuleInit {
  constructor(
    private readonly adapterHost: HttpAdapterHost,
    private readonly records: RequestRecords,
    private readonly open: OpenExchanges,
    private readonly operations: Operations,
    private readonly adapters: Adapters,
  ) {}

  onModuleInit(): void {
    this.adapterHost.httpAdapter.getInstance<FastifyInstance>().addHook('onRequest', (request, reply, done) => {
      const pattern = request.routeOptions.url ?? '';
      if (this.operations.methodsAt(pattern) !== undefined) return done();
      if (this.open.closing) reply.header('connection', 'close');
      if (UNRECORDED.test(pattern)) return done();
      // The query is left out, since some clients put their key there. A few put one in the path.
      const path = (request.url.split('?')[0] ?? '').replace(/\/sk-[^/]{8,}/g, '/sk-...').slice(0, MAX_SHOWN_PATH);
      this.record(request, reply, pattern.includes('/models') ? 'models' : 'other', path);
      if (!request.is404) return done();
      const adapter = this.adapters.current;
      const methods = this.operations.methodsAt(path);
      if (methods !== undefined) reply.header('allow', methods.join(', '));
      const error = adapter?.unrouted(request.method, path) ?? unrouted(request.method, path, methods);
      refuseRequest(reply, error, adapter);
    });
  }

  private record(request: AuthenticatedRequest, reply: FastifyReply, endpoint: 'models' | 'other', path: string): void {
    const record = new RequestRecord(endpoint, clientRequestId(request.headers));
    record.route = `${request.method} ${path}`;
    reply.header('x-request-id', record.id);
    // One that is queued behind another on its connection may never be closed.
    if (reply.raw.socket !== null) this.open.addOther(reply.raw);
    reply.raw.once('close', () => {
      record.keyId = request.caller?.keyId;
      record.team = request.caller?.team;
      record.teamId = request.caller?.teamId;
      record.status = reply.statusCode;
      record.error = failures.get(reply);
      record.durationMs = reply.elapsedTime;
      this.records.emit(record);
    });
  }
}

function unrouted(method: string, path: string, methods: readonly string[] | undefined): GatewayError {
  if (methods !== undefined) {
    const message = `${path} takes ${methods.join(' or ')}, not ${method}.`;
    return new GatewayError({ kind: 'request', status: 405, code: 'method_not_allowed', message });
  }
  const hint = HINTS.find(([prefix]) => path.startsWith(prefix))?.[1] ?? '';
  const message = `There is no route ${method} ${path}.${hint}`;
  return new GatewayError({ kind: 'request', status: 404, code: 'unknown_route', message });
}
