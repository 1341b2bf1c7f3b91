import { Injectable } from '@nestjs/common';
import type { RequestGuardrails } from '@sluice/guardrails';
import { Call } from '../call/call';
import type { ResponseBody } from '../call/call-response';
import type { RoutedRequest } from '../call/routed-request';
import { checkFilesWereScanned } from '../endpoints/objects/ownership';
import { CodecThread } from '../thread/codec-thread';
import { CallGuardrails } from './call-guardrails';
import type { Middleware, Next } from './middleware';

/** Finds the guardrails that apply to a call, and runs those that check its request. */
@Injectable()
export class InputGuardrailsMiddleware implements Middleware {
  constructor(
    private readonly guardrails: CallGuardrails,
    private readonly thread: CodecThread,
  ) {}

  appliesTo({ principal }: Call, { route }: RoutedRequest): boolean {
    return route.config.guardrails.length + principal.guardrails.length > 0;
  }

  async handle(call: Call, routed: RoutedRequest, next: Next): Promise<ResponseBody> {
    const { json, route, referencedObjects = [] } = routed;
    const requestGuardrails = this.guardrails.of(call, route.config.guardrails) as RequestGuardrails;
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
}
