import { readAnthropic } from '../anthropic/reader';
import { isSearchTool, unknownToolType } from '../anthropic/tools';
import { AnthropicWriter } from '../anthropic/writer';
import { invalid, type ApiError } from '../api-error';
import type { Chunk, Handler } from '../call';
import type { IncomingRequest } from '../incoming-request';
import { objectsAt, stringsAt, type JsonObject } from '../json-fields';
import { toPlan, withObjectArguments, type Block, type ResponsePlan } from '../plan';
import type { Prompt } from '../prompt';
import { respond, type Writer } from '../respond';
import { exceptionFrame } from './dialect';
import { frame } from './frames';
import { modelInPath } from './reader';

const VERSION = 'bedrock-2023-05-31';
const GUARDRAIL = 'x-amzn-bedrock-guardrailidentifier';

/** Handles InvokeModel and InvokeModelWithResponseStream for Claude, whose body is a Messages request. */
export function invokeMessages(stream: boolean): Handler {
  return (call, incoming) => {
    const { headers, body } = incoming;
    if ((headers[GUARDRAIL] === undefined) !== (headers['x-amzn-bedrock-guardrailversion'] === undefined)) {
      throw invalid('Both the guardrail identifier and the guardrail version must be specified.');
    }
    const plan = withObjectArguments(toPlan(readInvokeBody(incoming, body, stream), incoming));
    if (!stream) {
      call.setHeader('x-amzn-bedrock-input-token-count', plan.inputTokens);
      call.setHeader('x-amzn-bedrock-output-token-count', plan.outputTokens);
    }
    return respond(call, plan, new InvokeWriter(plan, incoming));
  };
}

export function readInvokeBody(incoming: IncomingRequest, body: JsonObject, stream: boolean): Prompt {
  const { anthropic_version: version, anthropic_beta: betas, ...request } = body;
  if (version === undefined) throw invalid('anthropic_version: Field required');
  if (version !== VERSION) throw invalid(`Invalid API version: ${JSON.stringify(version)}`);
  for (const name of ['model', 'stream']) if (name in request) throw invalid(`${name}: Extra inputs are not permitted`);
  for (const [i, tool] of objectsAt(request.tools, 'tools').entries()) {
    if (isSearchTool(tool)) throw invalid(unknownToolType(tool, i));
  }
  return readAnthropic(incoming, { ...request, model: modelInPath(incoming), stream }, 'generate', {
    betas: stringsAt(betas, 'anthropic_beta'),
    issuer: 'bedrock',
  });
}

/** Sends a Messages response as Bedrock does: each event is in base64 in a `chunk` event, and there are no pings. */
class InvokeWriter implements Writer {
  readonly streamType = 'application/vnd.amazon.eventstream';
  private readonly messages: AnthropicWriter;
  private readonly guardrail: object;

  constructor(
    private readonly plan: ResponsePlan,
    incoming: IncomingRequest,
  ) {
    this.messages = new AnthropicWriter(plan, incoming, 'bedrock');
    this.guardrail = incoming.headers[GUARDRAIL] === undefined ? {} : { 'amazon-bedrock-guardrailAction': 'NONE' };
  }

  nonStreamingBody(): string {
    return withFields(this.messages.nonStreamingBody(), this.guardrail);
  }

  start(): Chunk {
    return this.chunks(this.messages.start());
  }

  open(block: Block, index: number): Chunk {
    return this.chunks(this.messages.open(block, index));
  }

  token(block: Block, index: number, text: string): Chunk {
    return this.chunks(this.messages.token(block, index, text));
  }

  close(block: Block, index: number): Chunk {
    return this.chunks(this.messages.close(block, index));
  }

  end(): Chunk {
    return this.chunks(this.messages.end());
  }

  fail(failure: ApiError, body: string): Chunk {
    return exceptionFrame(failure, body);
  }

  private chunks(events: string): Buffer {
    const frames: Buffer[] = [];
    for (const [, type, data = ''] of events.matchAll(/event: (\w+)\ndata: ([^\n]+)\n\n/g)) {
      if (type === 'ping') continue;
      const bytes = Buffer.from(type === 'message_stop' ? withFields(data, this.closingFields()) : data);
      frames.push(frame('event', 'chunk', `{"bytes":"${bytes.toString('base64')}","p":"abcdefgh"}`));
    }
    return Buffer.concat(frames);
  }

  private closingFields(): object {
    const { inputTokens, outputTokens, script } = this.plan;
    const metrics = {
      inputTokenCount: inputTokens,
      outputTokenCount: outputTokens,
      invocationLatency: script.latency,
      firstByteLatency: script.latency,
    };
    return { ...this.guardrail, 'amazon-bedrock-invocationMetrics': metrics };
  }
}

function withFields(json: string, fields: object): string {
  return JSON.stringify({ ...(JSON.parse(json) as object), ...fields });
}
