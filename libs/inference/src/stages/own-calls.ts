import { Injectable } from '@nestjs/common';
import { ByteList, GatewayError, type Endpoint } from '@sluice/core';
import { PASSAGES, parseJson, scanEmbeddingsRequest, scanPassage } from '@sluice/dialects';
import { Router } from '@sluice/routing';
import { Admitter } from '../admitter';
import { Dispatcher } from '../dispatcher';
import type { Ending, Exchange } from '../exchange';
import { Exchanges } from '../exchanges';
import type { Scan } from '../work';

/**
 * The calls that the cache and guardrails make for a request. Each has a ledger row of its own and is charged to the
 * caller's budgets. The operator chose the model, so neither the caller's model list nor its rate limits apply.
 */
@Injectable()
export class OwnCalls {
  constructor(
    private readonly exchanges: Exchanges,
    private readonly router: Router,
    private readonly admitter: Admitter,
    private readonly dispatcher: Dispatcher,
  ) {}

  async embed(parent: Exchange, model: string, input: string, timeout: number): Promise<number[]> {
    const body = { model, input, encoding_format: 'float' };
    const answer = await this.call(parent, 'embeddings', body, scanEmbeddingsRequest, timeout);
    // The pipeline has checked its shape.
    return (answer as { data: [{ embedding: number[] }] }).data[0].embedding;
  }

  moderate(parent: Exchange, model: string, input: readonly string[], timeout: number): Promise<unknown> {
    return this.call(
      parent,
      'moderations',
      { model, input },
      (body) => scanPassage(PASSAGES.moderations, body),
      timeout,
    );
  }

  private async call(
    parent: Exchange,
    endpoint: Endpoint,
    fields: object,
    scan: Scan,
    timeout: number,
  ): Promise<unknown> {
    const exchange = this.exchanges.open({ endpoint, dialect: 'chat' }, parent.incoming, undefined);
    let ending: Ending;
    try {
      this.exchanges.identify(exchange, parent.caller.without('limits'));
      const body = ByteList.of(Buffer.from(JSON.stringify(fields)));
      const request = scan(body);
      exchange.accept(request);
      exchange.actFor(parent, timeout);
      const route = this.router.resolve(request.model);
      exchange.record.configuredModel = route.config.name;
      await this.admitter.admit(exchange, route);
      ending = await this.dispatcher.run(exchange, request, body, route);
    } catch (thrown) {
      ending = GatewayError.from(thrown);
    }
    await this.exchanges.close(exchange, ending);
    if (ending instanceof GatewayError) throw ending;
    return parseJson((ending as ByteList).join().toString());
  }
}
