import { Injectable } from '@nestjs/common';
import { RequestGuardrails, Guardrails } from '@sluice/guardrails';
import type { Route } from '@sluice/routing';
import { Call } from '../call/call';
import type { ResponseBody } from '../call/call-response';
import { InternalCalls } from '../call/internal-calls';
import type { RoutedRequest } from '../call/routed-request';
import { checkFilesWereScanned } from '../endpoints/objects/ownership';
import { CodecThread } from '../thread/codec-thread';
import type { Middleware, Next } from './middleware';

/** Finds the guardrails that apply to a call, and runs those that check its request. */
@Injectable()
export class InputGuardrailsMiddleware implements Middleware {
  constructor(
    private readonly guardrails: Guardrails,
    private readonly internalCalls: InternalCalls,
    private readonly thread: CodecThread,
  ) {}

  appliesTo({ principal }: Call, { route }: RoutedRequest): boolean {
    return route.config.guardrails.length + principal.guardrails.length > 0;
  }

  async handle(call: Call, routed: RoutedRequest, next: Next): Promise<ResponseBody> {
    const { json, route, referencedObjects = [] } = routed;
    const requestGuardrails = this.guardrailsFor(call, route);
    checkFilesWereScanned(referencedObjects, requestGuardrails);
    await routed.checkInput?.(requestGuardrails);
    const scanned = routed.request.body;
    const known = scanned?.bytes === json?.body ? scanned?.survey.longValues : undefined;
    const body = json && (await requestGuardrails.request(json.body, call.record.endpoint, known));
    if (json === undefined || body === undefined || body === json.body) return next({ ...routed, requestGuardrails });
    call.replaceBody(body);
    const request = await this.thread.scan(call, body, json.scan);
    return next({ ...routed, requestGuardrails, request, json: { body, scan: json.scan } });
  }

  private guardrailsFor(call: Call, route: Route): RequestGuardrails {
    return this.guardrails.forRequest([...route.config.guardrails, ...call.principal.guardrails], {
      record: call.record,
      moderate: (model, texts, timeout) => this.internalCalls.moderate(call, model, texts, timeout),
      aborted: () => call.cancellation.reason,
      wait: (work) => call.race(work),
      runJob: this.thread.jobsFor(call),
      takeMemory(bytes) {
        const refusal = call.capacity.takeWorkingMemory(bytes);
        if (refusal !== undefined) throw refusal;
      },
      dropMemory: () => call.capacity.dropWorkingMemory(),
    }) as RequestGuardrails;
  }
}
