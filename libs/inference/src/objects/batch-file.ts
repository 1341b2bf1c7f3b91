import { ByteList, GatewayError, invalidRequest, type StreamedBody } from '@sluice/core';
import { BatchLine, MAX_REFERENCES, findReferences, tooManyReferences } from '@sluice/dialects';
import type { Guard } from '@sluice/guardrails';
import { linesOf, type BatchSize } from '@sluice/provider-objects';
import type { Exchange } from '../exchange';
import type { Spool } from '../uploads/spool';

/** Twice what OpenAI takes. */
const MAX_LINES = 100_000;
const WRITE_SIZE = 64 * 1024;
const LINE_END = Buffer.from('\n');
const BYTE_ORDER_MARK = Buffer.from('\ufeff');

/** A batch's input on disk. Each line is a request, and is held to all that a request is. */
export class BatchFile {
  model = '';
  /** A field in which some line asks the provider itself to call other models. */
  otherModels: string | undefined = undefined;
  readonly references = new Set<string>();
  readonly size: BatchSize = { lines: 0, input_tokens: 0, output_tokens: 0, uncapped: 0 };
  /** With a line end after each line, and an empty name for its model. */
  private bytes = 0;

  private constructor(
    private readonly exchange: Exchange,
    private readonly spool: Spool,
    private readonly start: number,
    private readonly end: number,
  ) {}

  /** Rejects with the number of the first line that is wrong. */
  static async read(exchange: Exchange, spool: Spool, start: number, end: number): Promise<BatchFile> {
    const file = new BatchFile(exchange, spool, start, end);
    await file.each((line) => file.count(line));
    if (file.size.lines === 0) throw invalidRequest('invalid_value', 'The file has no requests.', 'file');
    return file;
  }

  async screened(guard: Guard): Promise<BatchFile> {
    const { exchange, spool } = this;
    if (guard.input === undefined) return this;
    const start = spool.size;
    const pending = new ByteList();
    const flush = (): Promise<void> => spool.append(pending.join()).then(() => pending.clear());
    await this.each(async (line) => {
      pending.push(line.withBody((await guard.request(ByteList.of(line.body), line.endpoint)).pieces));
      pending.push(LINE_END);
      if (pending.length >= WRITE_SIZE) await flush();
    });
    await flush();
    return BatchFile.read(exchange, spool, start, spool.size);
  }

  /** The file with the provider's name for the model in every line. */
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
    for (const id of request.namesObjects ? findReferences(line.body) : []) this.references.add(id);
    if (this.references.size > MAX_REFERENCES) throw tooManyReferences();
    size.input_tokens += request.estimatedInputTokens;
    size.output_tokens += Math.min(request.outputCap ?? 0, 1e9);
    size.uncapped += request.outputCap === undefined ? Math.min(request.choices ?? 1, 1e6) : 0;
    this.bytes += line.withModel('').length + LINE_END.length;
  }

  private async each(visit: (line: BatchLine) => Promise<void> | void): Promise<void> {
    for await (const { number, bytes } of this.lines()) {
      if (this.exchange.aborted !== undefined) throw this.exchange.aborted;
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
    for await (const line of linesOf(this.spool.range(this.start, this.end), this.exchange.settings.maxBodySize)) {
      const hasMark = line.number === 1 && line.bytes.subarray(0, 3).equals(BYTE_ORDER_MARK);
      yield hasMark ? { ...line, bytes: line.bytes.subarray(3) } : line;
    }
  }
}
