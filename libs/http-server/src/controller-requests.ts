import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { FastifyRequest, type FastifyInstance, type FastifyReply } from 'fastify';
import { GatewayError, RequestRecord, RequestRecords } from '@sluice/core';
import { refuseRequest, replyErrors } from './error-responses';
import { HttpServer } from './http-server';
import { clientRequestId } from './inbound-request';
import { OpenRequests } from './open-requests';

/** Health probes and metrics scrapes are not logged, because they come every few seconds and would flood the log. */
const UNRECORDED = /^\/(?:health\/|metrics$)/;

/** The auth library's guard sets `principal` once it has authenticated the request. */
type IdentifiedRequest = FastifyRequest & { principal?: Pick<RequestRecord, 'keyId' | 'team' | 'teamId'> };

const MAX_SHOWN_PATH = 200;

const HINTS = [
  ['/v1/v1/', ' The base URL has one /v1 too many.'],
  ['/health', ' The probes are /health/live and /health/ready.'],
] as const;

/** Gives each request to a controller an id and a record, and refuses requests that match no route. */
@Injectable()
export class ControllerRequests implements OnModuleInit {
  constructor(
    private readonly adapterHost: HttpAdapterHost,
    private readonly records: RequestRecords,
    private readonly open: OpenRequests,
    private readonly server: HttpServer,
  ) {}

  onModuleInit(): void {
    this.adapterHost.httpAdapter.getInstance<FastifyInstance>().addHook('onRequest', (request, reply, done) => {
      const pattern = request.routeOptions.url ?? '';
      if (this.server.methodsAt(pattern) !== undefined) return done();
      if (this.open.isClosing) reply.header('connection', 'close');
      if (UNRECORDED.test(pattern)) return done();
      const path = this.loggablePath(request.url);
      this.record(request, reply, pattern.includes('/models') ? 'models' : 'other', path);
      if (!request.is404) return done();
      const adapter = this.server.errorAdapter;
      const methods = this.server.methodsAt(path);
      if (methods !== undefined) reply.header('allow', methods.join(', '));
      const error = adapter?.unrouted(request.method, path) ?? unrouted(request.method, path, methods);
      refuseRequest(reply, error, adapter);
    });
  }

  /** The query is left out, since some clients put their key there. A few put one in the path. */
  private loggablePath(url: string): string {
    const path = url.split('?')[0] ?? '';
    return (this.server.redactPath?.(path) ?? path).replace(/\/sk-[^/]{8,}/g, '/sk-...').slice(0, MAX_SHOWN_PATH);
  }

  private record(request: IdentifiedRequest, reply: FastifyReply, endpoint: 'models' | 'other', path: string): void {
    const record = new RequestRecord(endpoint, clientRequestId(request.headers));
    record.route = `${request.method} ${path}`;
    reply.header('x-request-id', record.id);
    // A pipelined response that is queued behind another may never emit `close`, so shutdown must not wait for it.
    const isCounted = reply.raw.socket !== null;
    if (isCounted) this.open.add();
    reply.raw.once('close', () => {
      if (isCounted) this.open.remove();
      record.keyId = request.principal?.keyId;
      record.team = request.principal?.team;
      record.teamId = request.principal?.teamId;
      record.status = reply.statusCode;
      record.error = replyErrors.get(reply);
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
