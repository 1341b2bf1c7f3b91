import { Injectable } from '@nestjs/common';
import type { ByteList } from '@sluice/core';
import { Guardrails, type RequestGuardrails } from '@sluice/guardrails';
import type { Call } from '../call/call';
import { InternalCalls } from '../call/internal-calls';
import { CodecThread } from '../thread/codec-thread';

/** Binds guardrails to the call that they check. */
@Injectable()
export class CallGuardrails {
  constructor(
    private readonly guardrails: Guardrails,
    private readonly internalCalls: InternalCalls,
    private readonly thread: CodecThread,
  ) {}

  /** Runs the principal's output guardrails on stored content, which a key with other guardrails may have left. */
  async checkResponse(call: Call, body: ByteList): Promise<ByteList> {
    return (await this.of(call, [])?.output?.json(body)) ?? body;
  }

  /** Returns the named guardrails together with the principal's, or nothing if there are none. */
  of(call: Call, names: readonly string[]): RequestGuardrails | undefined {
    return this.guardrails.forRequest([...names, ...call.principal.guardrails], {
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
    });
  }
}
