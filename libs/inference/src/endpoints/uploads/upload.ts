import { createRequire } from 'node:module';
import { performance } from 'node:perf_hooks';
import type { Readable } from 'node:stream';
import {
  ByteList,
  GatewayError,
  formatSize,
  header,
  invalidRequest,
  type RequestHead,
  type StreamedBody,
} from '@sluice/core';
import type { Form } from '@sluice/dialects';
import type { Route } from '@sluice/routing';
import { isCompressed } from '@sluice/streaming';
import type { Call } from '../../call/call';
import { FormWriter, type FilePart } from './form-writer';
import type { Spool } from './spool';
import type * as Busboy from '@fastify/busboy';

/** The field names that may carry a file. Under another name, a provider might treat a file as a field that was not checked. */
const FILE_NAMES = /^(?:file|image(?:\[\d*\])?|mask)$/;
/** The fields that decide routing and cost. These fields must not arrive after the gateway has made those decisions. */
const ROUTING_FIELDS = /^(?:models?|fallbacks|purpose|n)$/i;

const LIMITS = { fields: 128, files: 32, fieldSize: 4 * 2 ** 20 };

export function isForm({ headers }: RequestHead): boolean {
  return /^multipart\/form-data\b/i.test(header(headers, 'content-type') ?? '');
}

interface ReceivedFile extends FilePart {
  readonly start: number;
  /** The position in the spool up to which the file has been written. */
  end: number;
  isComplete: boolean;
}

/**
 * A multipart request, whose files are written to disk as they arrive, and can be forwarded before they are complete.
 */
export class Upload implements Form {
  readonly files: ReceivedFile[] = [];
  private readonly fields: [string, string][] = [];
  private readonly declaredSize: number;
  private receivedSize = 0;
  /** The number of fields that `takeFields` returned. Later fields are appended to the forwarded form. */
  private taken = Infinity;
  private isComplete = false;
  private failure: GatewayError | undefined = undefined;
  private writing: Promise<void> = Promise.resolve();
  private waiting: (() => void)[] = [];

  constructor(
    private readonly call: Call,
    readonly spool: Spool,
  ) {
    const { request, settings } = call;
    this.declaredSize = Number(header(request.headers, 'content-length'));
    if (!isForm(request) || isCompressed(header(request.headers, 'content-encoding'))) {
      const message = 'This route takes a form, as multipart/form-data with no content-encoding.';
      throw new GatewayError({ kind: 'request', status: 415, code: 'unsupported_encoding', message });
    }
    if (this.declaredSize > settings.maxUploadSize) throw this.tooLarge();
    const parser = this.parser();
    const body = request.streamBody();
    call.onFinish(() => {
      this.fail(invalidRequest('invalid_form', 'The request is over.'));
      body.stream.unpipe(parser);
      body.release();
      spool.close();
    });
    call.deadlines.startUpload();
    body.stream.on('data', ({ length }: Buffer) => this.count(length)).pipe(parser);
  }

  get size(): number {
    return this.isComplete ? this.spool.size : this.declaredSize || 0;
  }

  field(name: string): string | undefined {
    return this.fields.find(([other]) => other === name)?.[1];
  }

  /** Resolves when the fields that come before any file are here. */
  firstFile(): Promise<void> {
    return this.call.race(this.when(() => this.files.length > 0 || this.isComplete));
  }

  completed(): Promise<void> {
    return this.call.race(this.when(() => this.isComplete));
  }

  /** An upload cannot be forwarded early if guardrails must see every field first, or if a budget needs its unknown size. */
  canForwardEarly(route: Route): boolean {
    const { guardrails, hasBudget } = this.call.principal;
    return guardrails.length + route.config.guardrails.length === 0 && (!hasBudget || this.declaredSize > 0);
  }

  /** Returns the text fields so far, as a JSON object. A repeated name has a list of values. */
  takeFields(): ByteList {
    const values = new Map<string, string | string[]>();
    for (const [name, value] of this.fields)
      values.set(name, values.has(name) ? [values.get(name) ?? [], value].flat() : value);
    this.taken = this.fields.length;
    return ByteList.of(Buffer.from(JSON.stringify(Object.fromEntries(values))));
  }

  /** Returns the form to send to a provider. `replacement`, if given, is sent in place of the form's only file. */
  encode(fields: ByteList, replacement?: Pick<StreamedBody, 'length' | 'pieces'>): StreamedBody {
    const writer = new FormWriter();
    const given = Object.entries(JSON.parse(fields.join().toString()) as Record<string, string | string[]>);
    const start = writer.fields(given.flatMap(([name, value]) => [value].flat().map((one) => [name, one] as const)));
    const end = (): Buffer => Buffer.concat([writer.fields(this.fields.slice(this.taken)), writer.end()]);
    const sizes = this.files.map((file) => writer.fileOverhead(file) + (replacement?.length ?? file.end - file.start));
    return {
      contentType: writer.contentType,
      length: this.isComplete ? sizes.reduce((sum, size) => sum + size, start.length + end().length) : undefined,
      pieces: () => this.pieces(writer, start, end, replacement),
    };
  }

  private async *pieces(
    writer: FormWriter,
    start: Buffer,
    end: () => Buffer,
    replacement?: Pick<StreamedBody, 'pieces'>,
  ): AsyncIterable<Buffer> {
    if (start.length > 0) yield start;
    for (let i = 0; ; i++) {
      await this.when(() => i < this.files.length || this.isComplete);
      const file = this.files[i];
      if (file === undefined) break;
      yield* writer.file(file, replacement?.pieces() ?? this.follow(file));
    }
    yield end();
  }

  private async *follow(file: ReceivedFile): AsyncIterable<Buffer> {
    for (let at = file.start; at < file.end || !file.isComplete;) {
      await this.when(() => at < file.end || file.isComplete);
      const { end } = file;
      yield* this.spool.range(at, end);
      at = end;
    }
  }

  private parser(): Busboy.BusboyInstance {
    const { Busboy: Parser } = createRequire(__filename)('@fastify/busboy') as typeof Busboy;
    const broken = (why: string) => (): void => this.fail(invalidRequest('invalid_form', `The form ${why}.`));
    let parser: Busboy.BusboyInstance;
    try {
      parser = new Parser({
        headers: this.call.request.headers as Busboy.BusboyHeaders,
        preservePath: true,
        limits: LIMITS,
      });
    } catch {
      throw invalidRequest('invalid_form', 'The content-type of a form must name its boundary.');
    }
    parser.on('field', (name, value, _isNameCut, isCut) => {
      if (isCut) return broken(`has a field over the limit of ${formatSize(LIMITS.fieldSize)}`)();
      if (this.taken < Infinity && ROUTING_FIELDS.test(name))
        return broken(`must have "${name}" once, and before its file`)();
      const refusal = this.call.capacity.take(value.length);
      if (refusal === undefined) this.fields.push([name ?? '', value]);
      else this.fail(refusal);
    });
    parser.on('file', (name, stream, filename, _encoding, type) => {
      stream.on('error', broken('ends in the middle of a file'));
      if (!FILE_NAMES.test(name)) return broken('may have files only under the names file, image and mask')();
      this.enqueue(() => this.write({ name, filename, type }, stream));
    });
    parser.on('fieldsLimit', broken(`has more than the limit of ${LIMITS.fields} fields`));
    parser.on('filesLimit', broken(`has more than the limit of ${LIMITS.files} files`));
    parser.on('error', broken('is not valid multipart/form-data'));
    parser.on('finish', () => this.enqueue(() => this.end()));
    return parser;
  }

  private enqueue(step: () => Promise<void> | void): void {
    this.writing = this.writing.then(step).then(
      () => this.wake(),
      (error: unknown) => this.fail(GatewayError.from(error)),
    );
  }

  private async write(part: FilePart, stream: Readable): Promise<void> {
    const file = { ...part, start: this.spool.size, end: this.spool.size, isComplete: false };
    this.files.push(file);
    for await (const piece of stream as AsyncIterable<Buffer>) {
      await this.spool.append(piece);
      file.end = this.spool.size;
      this.wake();
    }
    file.isComplete = true;
  }

  private end(): void {
    this.isComplete = true;
    this.call.deadlines.endUpload(performance.now());
  }

  private count(length: number): void {
    if ((this.receivedSize += length) > this.call.settings.maxUploadSize) this.fail(this.tooLarge());
    this.call.deadlines.extendUpload(performance.now());
  }

  private async when(isReady: () => boolean): Promise<void> {
    while (this.failure === undefined && !isReady()) await new Promise<void>((resolve) => this.waiting.push(resolve));
    if (this.failure !== undefined) throw this.failure;
  }

  private wake(): void {
    for (const resolve of this.waiting.splice(0)) resolve();
  }

  /** Aborts the call first, so that an attempt which is under way fails with this error and not as the provider's fault. */
  private fail(error: GatewayError): void {
    this.call.cancellation.abort((this.failure ??= error));
    this.wake();
  }

  private tooLarge(): GatewayError {
    const message = `The upload is larger than the limit of ${formatSize(this.call.settings.maxUploadSize)}.`;
    return new GatewayError({ kind: 'request', status: 413, code: 'request_too_large', message });
  }
}
