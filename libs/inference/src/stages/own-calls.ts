import type { IncomingMessage } from 'node:http';
import { Injectable } from '@nestjs/common';
import type { Principal } from '@sluice/auth';
import { ByteList, GatewayError, type Endpoint, type SkippedTarget } from '@sluice/core';
import { PASSAGES, parseJson, scanChatRequest, scanEmbeddingsRequest, scanPassage } from '@sluice/dialects';
import { overloaded } from '@sluice/limits';
import { Router, type Route } from '@sluice/routing';
import { Admitter } from '../admitter';
import { Dispatcher } from '../dispatcher';
import type { Ending, Exchange } from '../exchange';
import { Exchanges } from '../exchanges';
import type { Scan } from '../work';

type Fields = Readonly<Record<string, unknown>> & { readonly model: string };

const PROBE_TIMEOUT_MS = 60_000;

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

  /** The least request that shows whether a route works. It is the caller's own, and held to all its limits. */
  async probe(
    incoming: IncomingMessage,
    caller: Principal,
    model: string,
    route: Route,
    embeds: boolean,
  ): Promise<void> {
    const [endpoint, fields, scan] = embeds
      ? (['embeddings', { input: 'Hi' }, scanEmbeddingsRequest] as const)
      : ([
          'chat',
          { messages: [{ role: 'user', content: 'Hi' }], max_completion_tokens: 16 },
          scanChatRequest,
        ] as const);
    await this.run(endpoint, incoming, caller, { model, ...fields }, scan, undefined, (exchange) => {
      exchange.received(undefined);
      exchange.patience = PROBE_TIMEOUT_MS;
      return route;
    });
  }

  private call(parent: Exchange, endpoint: Endpoint, fields: Fields, scan: Scan, timeout: number): Promise<unknown> {
    return this.run(endpoint, parent.incoming, parent.caller.without('limits'), fields, scan, parent, (exchange) => {
      exchange.actFor(parent, timeout);
      return this.router.resolve(fields.model);
    });
  }

  private async run(
    endpoint: Endpoint,
    incoming: IncomingMessage,
    caller: Principal,
    fields: Fields,
    scan: Scan,
    parent: Exchange | undefined,
    prepare: (exchange: Exchange) => Route,
  ): Promise<unknown> {
    const exchange = this.exchanges.open({ endpoint, dialect: 'chat' }, incoming, undefined);
    let ending: Ending;
    try {
      this.exchanges.identify(exchange, caller, parent);
      const body = ByteList.of(Buffer.from(JSON.stringify(fields)));
      const request = scan(body);
      exchange.accept(request);
      const route = prepare(exchange);
      exchange.record.configuredModel = route.config.name;
      const work = { request, route, text: { body, scan } };
      await this.admitter.admit(exchange, work);
      ending = await this.dispatcher.run(exchange, work);
    } catch (thrown) {
      ending = GatewayError.from(thrown);
    }
    await this.exchanges.close(exchange, ending);
    // The call waited in the gateway's own queue until its time was up, which says nothing of the provider.
    const wasOnlyQueued = exchange.record.attempts.length === 0 && exchange.record.details?.skipped?.some(isAtQuota);
    if (ending instanceof GatewayError) throw wasOnlyQueued ? overloaded(`the quota of "${fields.model}"`) : ending;
    return parseJson((ending as ByteList).join().toString());
  }
}

function isAtQuota({ reason }: SkippedTarget): boolean {
  return reason === 'quota_reached';
}
