import type { ByteList } from '@sluice/core';
import { StreamedOutput, parseObject, type JsonObject, type TracedInput, type TracedOutput } from '@sluice/dialects';
import type { Call } from '../call/call';
import { conversationKey } from '../call/conversation-key';
import type { RoutedRequest } from '../call/routed-request';
import type { CodecThread } from '../thread/codec-thread';

/** Collects one call's prompt and response for its trace. */
export class TraceCapture {
  private stream: StreamedOutput | undefined = undefined;
  private whole: TracedOutput | undefined = undefined;

  private constructor(
    private readonly call: Call,
    private readonly thread: CodecThread,
    private readonly prompt: TracedInput,
    private readonly conversation: string | undefined,
  ) {}

  static async start(call: Call, { json }: RoutedRequest, thread: CodecThread): Promise<TraceCapture> {
    const { record, settings } = call;
    const prompt = await thread.job(
      call,
      'traceInput',
      json?.body as ByteList,
      record.endpoint,
      settings.maxContentSize,
    );
    return new TraceCapture(call, thread, prompt, conversationKey(call.request.headers, prompt.conversation));
  }

  /** Takes an event of the stream, which may already be parsed. */
  addEvent(event: JsonObject | Buffer): void {
    const { record, settings } = this.call;
    this.stream ??= new StreamedOutput(record.endpoint, settings.maxContentSize);
    this.stream.add(Buffer.isBuffer(event) ? (parseObject(event.toString()) ?? {}) : event);
  }

  async addWhole(body: ByteList): Promise<void> {
    const { call } = this;
    if (call.endpoint.hasTextResponse)
      this.whole = await this.thread.job(call, 'traceOutput', body, call.record.endpoint, call.settings.maxContentSize);
  }

  finish(): void {
    const { trace } = this.call.record;
    if (trace === undefined) return;
    const { prompt, conversation } = this;
    const response = this.whole ?? this.stream?.finish();
    const isTruncated = prompt.isTruncated || (response?.isTruncated ?? false);
    trace.content = { system: prompt.system, input: prompt.input, output: response?.output, isTruncated, conversation };
  }
}
