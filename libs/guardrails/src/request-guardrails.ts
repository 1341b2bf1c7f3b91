import type { GuardrailConfig } from '@sluice/catalog';
import { ENDPOINTS, invalidRequest, type ByteList, type Endpoint } from '@sluice/core';
import type { LongValues } from '@sluice/dialects';
import { GuardrailScanner, type GuardrailContext } from './guardrail-scanner';
import { TimeSlicer } from './time-slicer';

/** All the guardrails that apply to one request. */
export class RequestGuardrails {
  readonly input: GuardrailScanner | undefined;
  readonly output: GuardrailScanner | undefined;

  constructor(
    readonly guardrails: readonly GuardrailConfig[],
    context: GuardrailContext,
  ) {
    [this.input, this.output] = (['input', 'output'] as const).map((side) => {
      const here = guardrails.filter(({ sides }) => sides.includes(side));
      return here.length === 0 ? undefined : new GuardrailScanner(here, side, context);
    });
  }

  /**
   * Applies the input guardrails to a scanned body. Returns the same body if nothing changes, and rejects if it is
   * blocked. `known` holds the long strings that the scan found.
   */
  async request(given: ByteList, endpoint: Endpoint, known?: LongValues): Promise<ByteList> {
    const { input } = this;
    if (input === undefined) return given;
    const { runJob } = input.context;
    const slicer = new TimeSlicer();
    if (input.enforces && ENDPOINTS[endpoint].acceptsTokenIds) await runJob('checkNotTokenised', given);
    const reads = input.guardrails.some(({ type }) => type !== 'system-prompt');
    let body = (reads ? await input.json(given, slicer, known) : undefined) ?? given;
    for (const guardrail of input.guardrails.toReversed()) {
      if (guardrail.type !== 'system-prompt') continue;
      await slicer.pause();
      const prompted = await runJob('withSystemPrompt', body, endpoint, guardrail.text);
      if (prompted !== undefined) input.findings.note(guardrail.name, 'injected');
      body = prompted ?? body;
    }
    return body;
  }

  /** Throws if a guardrail that blocks or redacts is missing from `readBy`. `what` completes the error's message. */
  checkUnread(what: string, readBy: readonly string[] = []): void {
    const missed = this.input?.guardrails.find(({ name, action }) => action !== 'record' && !readBy.includes(name));
    if (missed !== undefined)
      throw invalidRequest('guardrail_cannot_check', `The guardrail "${missed.name}" applies, and ${what}.`);
  }
}
