import { Injectable } from '@nestjs/common';
import { ByteList, type Endpoint } from '@sluice/core';
import { EventScreen, Guardrails, type Guard, type Screen } from '@sluice/guardrails';
import { FilteredOutlet } from '@sluice/streaming';
import { Dispatcher } from '../dispatcher';
import type { Exchange } from '../exchange';
import { Ownership } from '../objects/ownership';
import type { Answer, Work } from '../work';
import { Caching } from './caching';
import { ContentLog } from './content-log';
import { OwnCalls } from './own-calls';

/** Their answers hold no text. */
const WORDLESS: readonly Endpoint[] = ['embeddings', 'moderations', 'count_tokens', 'speech'];

/** The stages that only some requests go through, around the calls to providers. The rest pay for `apply` alone. */
@Injectable()
export class Stages {
  constructor(
    private readonly guardrails: Guardrails,
    private readonly caching: Caching,
    private readonly contents: ContentLog,
    private readonly ownership: Ownership,
    private readonly ownCalls: OwnCalls,
    private readonly dispatcher: Dispatcher,
  ) {}

  apply({ caller }: Exchange, { request, route: { config }, screen, after }: Work): boolean {
    return (
      config.guardrails.length + caller.guardrails.length > 0 ||
      config.cache !== undefined ||
      caller.logsContent ||
      request.namesObjects === true ||
      request.isJob === true ||
      (screen ?? after) !== undefined
    );
  }

  async run(exchange: Exchange, given: Work): Promise<Answer> {
    const guard = this.guardFor(exchange, given);
    await this.ownership.checkReferences(exchange, given, guard);
    const work = guard === undefined ? given : await screened(exchange, given, guard);
    const transcript = this.contents.open(exchange, work);
    const visit = this.caching.open(exchange, work, guard);
    let answer: Answer | undefined;
    try {
      answer = await visit?.find();
      if (answer !== undefined) return answer;
      const hasWords = !work.unscreened && !WORDLESS.includes(exchange.record.endpoint);
      answer = await this.call(exchange, work, hasWords ? guard?.output : undefined);
      await visit?.store(answer);
      return answer;
    } finally {
      visit?.close();
      transcript?.close(answer);
    }
  }

  private guardFor(exchange: Exchange, { route }: Work): Guard | undefined {
    return this.guardrails.guard([...route.config.guardrails, ...exchange.caller.guardrails], {
      record: exchange.record,
      moderate: (model, texts, timeout) => this.ownCalls.moderate(exchange, model, texts, timeout),
      aborted: () => exchange.aborted,
      wait: (work) => exchange.until(work),
      takeMemory(bytes) {
        const refusal = exchange.claim.takeWorkingMemory(bytes);
        if (refusal !== undefined) throw refusal;
      },
      dropMemory: () => exchange.claim.dropWorkingMemory(),
    });
  }

  private async call(exchange: Exchange, work: Work, screen: Screen | undefined): Promise<Answer> {
    const filter = screen && (work.filter?.(screen) ?? new EventScreen(screen));
    const outlet = filter && new FilteredOutlet(filter, exchange.outlet, (error) => exchange.abort(error));
    if (outlet !== undefined) exchange.screenThrough(outlet);
    let answer: Answer;
    try {
      answer = await this.dispatcher.run(exchange, work);
    } catch (error) {
      // What came before the failure is sent, less any text that was still undecided.
      await outlet?.settled();
      throw error;
    }
    await this.ownership.register(exchange, answer);
    await work.after?.(answer);
    if (screen === undefined || outlet === undefined) return answer;
    if (typeof answer === 'string') return outlet.end(answer);
    if (exchange.client.form === undefined) return (await screen.json(answer.join())) ?? answer;
    const whole = { path: 'text', text: answer.join().toString() };
    await screen.texts([whole]);
    return ByteList.of(Buffer.from(whole.text));
  }
}

async function screened(exchange: Exchange, work: Work, guard: Guard): Promise<Work> {
  await work.screen?.(guard);
  if (work.text === undefined) return work;
  const { scan, body: given } = work.text;
  const body = await guard.request(given, exchange.record.endpoint);
  if (body === given) return work;
  exchange.replaceBody(body);
  return { ...work, request: scan(body), text: { body, scan } };
}
