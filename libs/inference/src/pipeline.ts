import type { IncomingMessage, ServerResponse } from 'node:http';
import { Injectable } from '@nestjs/common';
import { Authenticator } from '@sluice/auth';
import { GatewayError, Traces } from '@sluice/core';
import { Admitter } from './admitter';
import { Dispatcher } from './dispatcher';
import { EarlyLimits } from './early-limits';
import type { Ending } from './exchange';
import { Exchanges } from './exchanges';
import { Intake } from './intake';
import { Stages } from './stages/stages';
import type { Operation } from './work';

/** The life of an inference request, top to bottom. */
@Injectable()
export class Pipeline {
  constructor(
    private readonly exchanges: Exchanges,
    private readonly authenticator: Authenticator,
    private readonly earlyLimits: EarlyLimits,
    private readonly intake: Intake,
    private readonly admitter: Admitter,
    private readonly stages: Stages,
    private readonly dispatcher: Dispatcher,
    private readonly traces: Traces,
  ) {}

  /** Never rejects. Every path, a disconnect included, ends in the one settlement at the bottom. */
  async serve(operation: Operation, incoming: IncomingMessage, response: ServerResponse, id: string): Promise<void> {
    const exchange = this.exchanges.open(operation, incoming, response);
    exchange.record.trace = this.traces.start?.(incoming, exchange.record, operation.path);
    let ending: Ending;
    try {
      const found = this.authenticator.authenticate(incoming.headers);
      this.exchanges.identify(exchange, found instanceof Promise ? await found : found);
      const checked = this.earlyLimits.check(exchange);
      if (checked instanceof Promise) await checked;
      const work =
        operation.open === undefined
          ? this.intake.accept(exchange, await exchange.readBody(), operation.scan)
          : await operation.open(exchange, id);
      const admitted = this.admitter.admit(exchange, work);
      if (admitted instanceof Promise) await admitted;
      if (work.route === undefined) ending = await work.answer();
      else if (this.stages.apply(exchange, work)) ending = await this.stages.run(exchange, work);
      else ending = await this.dispatcher.run(exchange, work);
    } catch (thrown) {
      ending = GatewayError.from(thrown);
    }
    void this.exchanges.close(exchange, ending);
  }
}
