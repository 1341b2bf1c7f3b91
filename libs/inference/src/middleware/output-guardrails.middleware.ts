import { Injectable } from '@nestjs/common';
import { ByteList, type EndpointSpec } from '@sluice/core';
import { eventFormatOf } from '@sluice/dialects';
import { GuardrailEventFilter, GuardrailScanner } from '@sluice/guardrails';
import { Call } from '../call/call';
import type { ResponseBody } from '../call/call-response';
import type { RoutedRequest } from '../call/routed-request';
import type { Middleware, Next } from './middleware';

/** Runs the guardrails that check a response. A stream is filtered as it passes. */
@Injectable()
export class OutputGuardrailsMiddleware implements Middleware {
  servesEndpoint({ hasTextResponse }: EndpointSpec): boolean {
    return hasTextResponse;
  }

  appliesTo(_call: Call, { requestGuardrails, skipsOutputGuardrails }: RoutedRequest): boolean {
    return requestGuardrails?.output !== undefined && skipsOutputGuardrails !== true;
  }

  async handle(call: Call, routed: RoutedRequest, next: Next): Promise<ResponseBody> {
    const scanner = routed.requestGuardrails?.output as GuardrailScanner;
    const filter =
      routed.outputFilter?.(scanner) ?? new GuardrailEventFilter(scanner, eventFormatOf(call.record.endpoint));
    const sink = call.response.filter(filter, (error) => call.cancellation.abort(error));
    let body: ResponseBody;
    try {
      body = await next(routed);
    } catch (error) {
      // The client gets the text that came before the failure, except any that the filter was still holding back.
      await sink.settled();
      throw error;
    }
    if (typeof body === 'string') return sink.end(body);
    if (call.response.writer.rawFormat === undefined) return (await scanner.json(body)) ?? body;
    const plain = { path: 'text', text: body.join().toString() };
    await scanner.texts([plain]);
    return ByteList.of(Buffer.from(plain.text));
  }
}
