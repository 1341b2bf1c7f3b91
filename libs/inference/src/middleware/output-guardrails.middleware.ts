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

  appliesTo(_call: Call, { guard, skipsOutputGuardrails }: RoutedRequest): boolean {
    return guard?.output !== undefined && skipsOutputGuardrails !== true;
  }

  async handle(call: Call, routed: RoutedRequest, next: Next): Promise<ResponseBody> {
    const screen = routed.guard?.output as GuardrailScanner;
    const filter =
      routed.outputFilter?.(screen) ?? new GuardrailEventFilter(screen, eventFormatOf(call.record.endpoint));
    const outlet = call.response.filter(filter, (error) => call.cancellation.abort(error));
    let body: ResponseBody;
    try {
      body = await next(routed);
    } catch (error) {
      // The client gets the text that came before the failure, except any that the filter was still holding back.
      await outlet.settled();
      throw error;
    }
    if (typeof body === 'string') return outlet.end(body);
    if (call.response.writer.rawFormat === undefined) return (await screen.json(body.join())) ?? body;
    const plain = { path: 'text', text: body.join().toString() };
    await screen.texts([plain]);
    return ByteList.of(Buffer.from(plain.text));
  }
}
