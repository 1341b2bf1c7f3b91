import { ByteList, NO_USAGE, type Counts, type Usage } from '@sluice/core';
import type { SseEvent } from '@sluice/streaming';
import type { CallPlan, ParsedResponse } from '../client-request';
import { withGuardrailUnits } from '../converse/converse-usage';
import { eventNotAnObject } from '../errors/response-errors';
import { countOf, objectOf, parseObject, textOf, type JsonObject } from '../json/json-value';
import { parseKeepingRaw, writeJson } from '../json/raw-json';
import { fromLatin1, toLatin1 } from '../latin1';
import { WrappingCodec } from '../wrapping-codec';

/** The prefix of the fields that Bedrock adds to Anthropic's messages and events. */
const PREFIX = 'amazon-bedrock-';

/** What Bedrock's own fields say about one response. */
class BedrockReport {
  intervened = false;
  private units: Counts | undefined = undefined;
  private hasTokens = false;

  /** Reads a message or an event, and returns it without Bedrock's fields. */
  take(object: JsonObject): JsonObject {
    this.intervened ||= object[`${PREFIX}guardrailAction`] === 'INTERVENED';
    // The trace is parsed again, because its `input` was kept as raw JSON, as a tool call's input is.
    const { input, outputs } = objectOf(parseObject(writeJson(object[`${PREFIX}trace`] ?? {}))?.guardrail);
    for (const outputAssessments of Array.isArray(outputs) ? (outputs as unknown[]) : [])
      this.units = withGuardrailUnits(this.units, { outputAssessments });
    this.units = withGuardrailUnits(this.units, { inputAssessment: input });
    const usage = objectOf(object.usage ?? objectOf(object.message).usage);
    this.hasTokens ||= countOf(usage.input_tokens) + countOf(usage.output_tokens) > 0;
    return Object.fromEntries(Object.entries(object).filter(([name]) => !name.startsWith(PREFIX)));
  }

  /** Adds the guardrail's units. A prompt that the guardrail blocked never reached the model, so it used no tokens. */
  bill(given: Usage | undefined): Usage | undefined {
    const usage = this.intervened && !this.hasTokens ? NO_USAGE : given;
    return usage && this.units ? { ...usage, tools: { ...usage.tools, ...this.units } } : usage;
  }
}

const REFUSAL = { stop_reason: 'refusal', stop_sequence: null };

/** Reads an InvokeModel response with the reader for a Messages response. */
export function readInvokeResponse(body: ByteList, read: CallPlan['readResponse']): ParsedResponse {
  const given = body.read((bytes) => (bytes.includes(PREFIX) ? parseKeepingRaw(bytes.toString()) : undefined));
  if (given === undefined) return read(body);
  const report = new BedrockReport();
  const message = report.take(given);
  const shown = report.intervened ? { usage: { input_tokens: 0, output_tokens: 0 }, ...message, ...REFUSAL } : message;
  const parsed = read(ByteList.of(Buffer.from(writeJson(shown))));
  return { ...parsed, usage: report.bill(parsed.usage) };
}

/** Unwraps the Messages events in an InvokeModelWithResponseStream response, for a codec that reads such events. */
export class InvokeCodec extends WrappingCodec {
  private readonly report = new BedrockReport();
  /** The event with the stop reason. That event waits, because a guardrail's verdict can come in the next one. */
  private lastDelta: JsonObject | undefined = undefined;
  private hasStopReason = false;

  override get usage(): Usage | undefined {
    return this.report.bill(this.inner.usage);
  }

  event(frame: SseEvent): string {
    if (frame.name !== 'chunk') return frame.name === 'error' ? this.inner.event(frame) : '';
    const data = Buffer.from(textOf(parseObject(frame.data)?.bytes), 'base64').toString('latin1');
    if (data.startsWith('{"type":"content_block_delta"') && !data.includes(PREFIX) && !/[\r\n]/.test(data))
      return this.send('content_block_delta', data);
    const given = parseKeepingRaw(fromLatin1(data));
    if (given === undefined) throw eventNotAnObject();
    const event = this.report.take(given);
    if (event.type === 'message_stop') return this.release() + this.write(event);
    if (event.type !== 'message_delta') return event.type === undefined && !event.error ? '' : this.write(event);
    const earlier = this.lastDelta === undefined ? '' : this.release();
    this.lastDelta = event;
    return earlier;
  }

  close(): string {
    return this.release() + this.inner.close();
  }

  private release(): string {
    const { lastDelta: event, report } = this;
    this.lastDelta = undefined;
    if (event === undefined && (this.hasStopReason || !report.intervened)) return '';
    this.hasStopReason = true;
    const delta = report.intervened ? REFUSAL : event?.delta;
    return this.write({ type: 'message_delta', usage: { output_tokens: 0 }, ...event, delta });
  }

  private write(event: JsonObject): string {
    return this.send(textOf(event.type).replace(/\W/g, ''), toLatin1(writeJson(event)));
  }

  private send(name: string, data: string): string {
    return this.inner.event({ name, data, text: `event: ${name}\ndata: ${data}\n\n`, unterminated: false });
  }
}
