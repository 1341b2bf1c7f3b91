import { ByteList, GatewayError, invalidRequest, type StreamedBody } from '@sluice/core';
import { BatchLine, MAX_REFERENCES, findReferences, tooManyReferences } from '@sluice/dialects';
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
    private readonly spool: Spool,
    private readonly start: number,
    private readonly end: number,
  ) {}

  /** Rejects with the number of the first line that is wrong. */
  static async read(call: Call, spool: Spool, start: number, end: number): Promise<BatchFile> {
    const file = new BatchFile(call, spool, start, end);
    await file.each((line) => file.count(line));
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
    await this.each(async (line) => {
      pending.push(line.withBody((await requestGuardrails.request(ByteList.of(line.body), line.endpoint)).pieces));
      pending.push(LINE_END);
      if (pending.length >= WRITE_SIZE) await flush();
    });
    await flush();
    return BatchFile.read(call, spool, start, spool.size);
  }

  /** Returns the file with the provider's name for the model in every line. */
  for(model: string): Pick<StreamedBody, 'length' | 'pieces'> {
    const nameSize = Buffer.byteLength(JSON.stringify(model)) - 2;
    return { length: this.bytes + this.size.lines * nameSize, pieces: () => this.rewritten(model) };
  }

  private async *rewritten(model: string): AsyncIterable<Buffer> {
    for await (const { bytes } of this.lines()) yield Buffer.concat([new BatchLine(bytes).withModel(model), LINE_END]);
  }

  private count(line: BatchLine): void {
    const { size } = this;
    const request = line.scan();
    if (++size.lines > MAX_LINES) throw invalidRequest('request_too_large', `The limit is ${MAX_LINES} requests.`);
    if (size.lines === 1) this.model = request.model;
    if (request.model !== this.model)
      throw invalidRequest('invalid_value', 'Every request in a batch must name the same model.');
    if (request.stream || request.isJob)
      throw invalidRequest('invalid_value', 'A request in a batch can be neither streamed nor run in the background.');
    this.otherModels ??= request.otherModels;
    for (const id of request.mayReferToObjects ? findReferences(line.body) : []) this.references.add(id);
    if (this.references.size > MAX_REFERENCES) throw tooManyReferences();
    size.input_tokens += request.estimatedInputTokens;
    size.output_tokens += Math.min(request.outputCap ?? 0, 1e9);
    size.uncapped += request.outputCap === undefined ? Math.min(request.choices ?? 1, 1e6) : 0;
    this.bytes += line.withModel('').length + LINE_END.length;
  }

  private async each(visit: (line: BatchLine) => Promise<void> | void): Promise<void> {
    for await (const { number, bytes } of this.lines()) {
      this.call.cancellation.throwIfAborted();
      try {
        await visit(new BatchLine(bytes));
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
