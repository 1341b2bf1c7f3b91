import { Injectable } from '@nestjs/common';
import { Principal } from '@sluice/auth';
import { ByteList, GatewayError, RequestRecord, type Endpoint, type RequestHeaders } from '@sluice/core';
import {
  CLIENT_DIALECTS,
  PASSTHROUGH_ENDPOINTS,
  parseJson,
  passthroughScan,
  scanEmbeddingsRequest,
} from '@sluice/dialects';
import { BufferedRequest, NullWriter } from '@sluice/http-server';
import { overloaded } from '@sluice/limits';
import { Router, type Route } from '@sluice/routing';
import { Call } from './call';
import { CallRunner } from './call-runner';
import { PROBES, type ProbeKind } from './probes';
import type { RoutedRequest, Scan } from './routed-request';

type Fields = Readonly<Record<string, unknown>> & { readonly model: string };

interface ProbeResult {
  readonly error: GatewayError | undefined;
  /** Absent if the call was refused before it was routed. */
  readonly record: RequestRecord | undefined;
}

const PROBE_TIMEOUT_MS = 60_000;

const SCANS = {
  chat: CLIENT_DIALECTS.chat.scanRequest,
  embeddings: scanEmbeddingsRequest,
  moderations: passthroughScan(PASSTHROUGH_ENDPOINTS.moderations),
  rerank: passthroughScan(PASSTHROUGH_ENDPOINTS.rerank),
} satisfies Partial<Record<Endpoint, Scan>>;

/** The calls that the gateway makes itself: for the semantic cache, for moderation and for health checks. */
@Injectable()
export class InternalCalls {
  constructor(
    private readonly runner: CallRunner,
    private readonly router: Router,
  ) {}

  async embed(parent: Call, model: string, input: string, timeoutMs: number): Promise<number[]> {
    const response = await this.runFor(parent, 'embeddings', { model, input, encoding_format: 'float' }, timeoutMs);
    // The attempt has checked the response's shape.
    return (response as { data: [{ embedding: number[] }] }).data[0].embedding;
  }

  moderate(parent: Call, model: string, input: readonly string[], timeoutMs: number): Promise<unknown> {
    return this.runFor(parent, 'moderations', { model, input }, timeoutMs);
  }

  /** Sends the smallest request that shows whether a route works. The principal's limits and budgets apply to it. */
  async probe(
    headers: RequestHeaders,
    principal: Principal,
    model: string,
    route: Route,
    kind: ProbeKind,
  ): Promise<ProbeResult> {
    let record: RequestRecord | undefined;
    try {
      await this.run(principal, kind, headers, { model, ...PROBES[kind] }, undefined, (call) => {
        record = call.record;
        call.received(undefined);
        call.deadlines.attemptTimeoutMs = PROBE_TIMEOUT_MS;
        return route;
      });
      return { error: undefined, record };
    } catch (thrown) {
      return { error: GatewayError.from(thrown), record };
    }
  }

  /**
   * Runs a call on behalf of `parent`. The call has a ledger row of its own, and is charged to the principal's budgets.
   * The operator chose the model, so neither the principal's model list nor its rate limits apply.
   */
  private runFor(parent: Call, endpoint: keyof typeof SCANS, fields: Fields, timeoutMs: number): Promise<unknown> {
    return this.run(parent.principal.without('limits'), endpoint, parent.request.headers, fields, parent, (call) => {
      call.deadlines.markReceived(call.deadlines.startedAt, timeoutMs);
      call.record.endUser = parent.record.endUser;
      call.record.tags = parent.record.tags;
      call.reservation.sharedCustomer = parent.reservation.sharedCustomer;
      call.record.note({ parent_id: parent.record.id });
      return this.router.resolve(fields.model);
    });
  }

  private async run(
    principal: Principal,
    endpoint: keyof typeof SCANS,
    headers: RequestHeaders,
    fields: Fields,
    parent: Call | undefined,
    prepare: (call: Call) => Route,
  ): Promise<unknown> {
    const message = new BufferedRequest('', headers, fields);
    const json = { body: message.body, scan: SCANS[endpoint] };
    let record = undefined as RequestRecord | undefined;
    const resolve = (call: Call): Promise<RoutedRequest> => {
      const request = json.scan(json.body);
      call.accept(request);
      const route = prepare(call);
      record = call.record;
      record.configuredModel = route.config.name;
      return Promise.resolve({ request, route, json });
    };
    const request = { route: { endpoint, path: '', resolve }, message, isInternal: true, parent };
    const result = await this.runner.run(principal, request, new NullWriter());
    if (result instanceof GatewayError)
      throw wasOnlyQueued(record) ? overloaded(`the quota of "${fields.model}"`) : result;
    return parseJson((result as ByteList).join().toString());
  }
}

/** A call that timed out in the gateway's own queue is not evidence of a provider failure. */
function wasOnlyQueued(record: RequestRecord | undefined): boolean {
  const skipped = record?.attempts.length === 0 ? record.details?.skipped : undefined;
  return skipped?.some(({ reason }) => reason === 'quota_reached') ?? false;
}
