import { performance } from 'node:perf_hooks';
import type { Call, Chunk } from './call';
import type { IncomingRequest } from './incoming-request';
import type { Block, ResponsePlan } from './plan';
import { inputTokensOf, scriptOf, type Prompt } from './prompt';
import type { ApiError } from './api-error';

/** Serializes a response plan in one dialect. A method may return an empty chunk, which is not sent. */
export interface Writer {
  readonly streamType: string;
  nonStreamingBody(): string;
  /** Returns the body of a non-streaming 200 that carries an error. The default is the dialect's usual error body. */
  nonStreamingError?(failure: ApiError): string;
  start(): Chunk;
  open(block: Block, index: number): Chunk;
  token(block: Block, index: number, text: string): Chunk;
  close(block: Block, index: number): Chunk;
  end(): Chunk;
  /** Returns the stream's error event. `body` is `failure` in the dialect's usual error format. */
  fail(failure: ApiError, body: string): Chunk;
}

export const SSE = 'text/event-stream';

const FAULTS = ['cut', 'stall', 'error'] as const;

/** Sends the planned response, with the delays and faults that its script asks for. */
export function respond(call: Call, plan: ResponsePlan, writer: Writer): Promise<void> | void {
  const { script, prompt, inputTokens, outputTokens } = plan;
  if (prompt.stream) return call.respondAfter(script.latency, script, () => stream(call, plan, writer));
  return call.respondAfter(
    script.latency + script.pace * Math.max(outputTokens / prompt.choiceCount - 1, 0),
    script,
    () =>
      call.sendJson(
        writer.nonStreamingBody(),
        script,
        inputTokens,
        outputTokens,
        writer.nonStreamingError?.bind(writer),
      ),
  );
}

/** Responds to a token-count request. The request adds no tokens to the statistics. */
export function respondWithCount(
  call: Call,
  incoming: IncomingRequest,
  { turns }: Prompt,
  serialize: (tokens: number) => object,
): Promise<void> | void {
  const script = incoming.script(scriptOf(turns));
  const body = JSON.stringify(serialize(inputTokensOf(turns)));
  return call.respondAfter(script.latency, script, () => call.sendJson(body, script, 0, 0));
}

async function stream(
  call: Call,
  { script, blocks, inputTokens, outputTokens }: ResponsePlan,
  writer: Writer,
): Promise<void> {
  const fault = FAULTS.find((name) => script[name] !== undefined);
  const limit = (fault && script[fault]) ?? Infinity;

  await call.startStream(writer.streamType, writer.start());
  const start = performance.now();
  let sent = 0;
  for (const [index, block] of blocks.entries()) {
    if (sent === limit) break;
    const count = Math.min(block.tokens.length, limit - sent);
    await call.write(writer.open(block, index));
    for (let i = 0; i < count; i++, sent++) {
      // Each token is scheduled from the start of the stream, so that timer delays do not accumulate.
      const waitMs = script.pace > 0 ? start + sent * script.pace - performance.now() : 0;
      if (waitMs > 0) await call.sleep(waitMs);
      const blocked = call.write(writer.token(block, index, block.tokens.at(i) ?? ''));
      if (blocked !== undefined) await blocked;
    }
    if (count === block.tokens.length) await call.write(writer.close(block, index));
  }
  if (fault === undefined) return call.endStream(writer.end(), inputTokens, outputTokens);
  if (fault !== 'error') return call.interrupt(fault);
  const failure = call.failure(script);
  call.failStream(writer.fail(failure, call.errorBody(failure)));
}
