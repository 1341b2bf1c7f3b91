import { ByteList, GatewayError, invalidRequest, type StreamedBody } from '@sluice/core';
import { MAX_REFERENCES, tooManyReferences, type BatchLine, type RunJob } from '@sluice/dialects';
import type { RequestGuardrails } from '@sluice/guardrails';
import { linesOf, type BatchSize } from '@sluice/provider-objects';
import type { Call } from '../../call/call';
import type { Spool } from '../uploads/spool';

/** The most requests in one file, which is twice OpenAI's limit. */
const MAX_LINES = 100_000;
const WRITE_SIZE = 64 * 1024;
const LINE_END = Buffer.from('\n');
const BYTE_ORDER_MARK = Buffer.from('\ufeff');

/** A batch's input file on disk. Each line is a request, and gets the same checks as any other request. */
export class BatchFile {
  model = '';
  /** A field in which some line asks the provider itself to call other models. */
  otherModels: string | undefined = undefined;
  readonly references = new Set<string>();
  readonly size: BatchSize = { lines: 0, input_tokens: 0, output_tokens: 0, uncapped: 0 };
  /** The file's size with a line end after each line, and with an empty model name in each. */
  private bytes = 0;

  private constructor(
    private readonly call: Call,
    private readonly runJob: RunJob,
    private readonly spool: Spool,
    private readonly start: number,
    private readonly end: number,
  ) {}

  /** Rejects with the number of the first line that is wrong. */
  static async read(call: Call, runJob: RunJob, spool: Spool, start: number, end: number): Promise<BatchFile> {
    const file = new BatchFile(call, runJob, spool, start, end);
    await file.each((line, bytes) => file.count(line, bytes.length));
    if (file.size.lines === 0) throw invalidRequest('invalid_value', 'The file has no requests.', 'file');
    return file;
  }

  /** Returns the file after the input guardrails have checked and redacted each line. */
  async withGuardrailsApplied(requestGuardrails: RequestGuardrails): Promise<BatchFile> {
    const { call, spool } = this;
    if (requestGuardrails.input === undefined) return this;
    const start = spool.size;
    const pending = new ByteList();
    const flush = (): Promise<void> => spool.append(pending.join()).then(() => pending.clear());
    await this.each(async ({ body: { start: from, end: to }, endpoint }, bytes) => {
      const checked = await requestGuardrails.request(ByteList.of(bytes.subarray(from, to)), endpoint);
      for (const piece of [bytes.subarray(0, from), ...checked.pieces, bytes.subarray(to)]) pending.push(piece);
      pending.push(LINE_END);
      if (pending.length >= WRITE_SIZE) await flush();
    });
    await flush();
    return BatchFile.read(call, this.runJob, spool, start, spool.size);
  }

  /** Returns the file with the provider's name for the model in every line. */
  withModel(model: string): Pick<StreamedBody, 'length' | 'pieces'> {
    const nameSize = Buffer.byteLength(JSON.stringify(model)) - 2;
    return { length: this.bytes + this.size.lines * nameSize, pieces: () => this.rewritten(model) };
  }

  private async *rewritten(model: string): AsyncIterable<Buffer> {
    const name = Buffer.from(JSON.stringify(model));
    for await (const { bytes } of this.lines()) {
      const { start, end } = (await this.runJob('readBatchLine', ByteList.of(bytes))).model;
      yield Buffer.concat([bytes.subarray(0, start), name, bytes.subarray(end), LINE_END]);
    }
  }

  private count({ request, references, model }: BatchLine, length: number): void {
    const { size } = this;
    if (++size.lines > MAX_LINES) throw invalidRequest('request_too_large', `The limit is ${MAX_LINES} requests.`);
    if (size.lines === 1) this.model = request.model;
    if (request.model !== this.model)
      throw invalidRequest('invalid_value', 'Every request in a batch must name the same model.');
    if (request.stream || request.isJob)
      throw invalidRequest('invalid_value', 'A request in a batch can be neither streamed nor run in the background.');
    this.otherModels ??= request.otherModels;
    for (const id of references) this.references.add(id);
    if (this.references.size > MAX_REFERENCES) throw tooManyReferences();
    size.input_tokens += request.estimatedInputTokens;
    size.output_tokens += Math.min(request.outputCap ?? 0, 1e9);
    size.uncapped += request.outputCap === undefined ? Math.min(request.choices ?? 1, 1e6) : 0;
    this.bytes += length - (model.end - model.start - 2) + LINE_END.length;
  }

  private async each(visit: (line: BatchLine, bytes: Buffer) => Promise<void> | void): Promise<void> {
    for await (const { number, bytes } of this.lines()) {
      this.call.cancellation.throwIfAborted();
      try {
        await visit(await this.runJob('readBatchLine', ByteList.of(bytes)), bytes);
      } catch (thrown) {
        const error = GatewayError.from(thrown);
        if (error.kind !== 'request') throw error;
        throw new GatewayError({ ...error, message: `Line ${number} of the file: ${error.message}`, param: 'file' });
      }
    }
  }

  private async *lines(): ReturnType<typeof linesOf> {
    for await (const line of linesOf(this.spool.range(this.start, this.end), this.call.settings.maxBodySize)) {
      const hasMark = line.number === 1 && line.bytes.subarray(0, 3).equals(BYTE_ORDER_MARK);
      yield hasMark ? { ...line, bytes: line.bytes.subarray(3) } : line;
    }
  }
}
