import type { IncomingMessage } from 'node:http';
import { createRequire } from 'node:module';
import { performance } from 'node:perf_hooks';
import type { Readable } from 'node:stream';
import type * as Busboy from '@fastify/busboy';
import { ByteList, GatewayError, formatSize, header, invalidRequest, type StreamedBody } from '@sluice/core';
import type { Form } from '@sluice/dialects';
import type { Route } from '@sluice/routing';
import { isCompressed } from '@sluice/streaming';
import type { Exchange } from '../exchange';
import { uploading } from '../refusals';
import { FormWriter, type FilePart } from './form-writer';
import type { Spool } from './spool';

/** Under any other name, a provider might take a file for a field that the gateway has not read. */
const FILE_NAMES = /^(?:file|image(?:\[\d*\])?|mask)$/;
/** What the gateway acts on cannot come after it has acted. */
const DECIDING = /^(?:models?|fallbacks|purpose|n)$/i;

const LIMITS = { fields: 128, files: 32, fieldSize: 4 * 2 ** 20 };

export function isForm({ headers }: IncomingMessage): boolean {
  return /^multipart\/form-data\b/i.test(header(headers, 'content-type') ?? '');
}

interface Received extends FilePart {
  readonly start: number;
  /** How far it has been written. */
  end: number;
  isWhole: boolean;
}

/** One multipart request. Its files go to disk as they arrive, and can be sent on from there before they are whole. */
export class Upload implements Form {
  readonly files: Received[] = [];
  private readonly fields: [string, string][] = [];
  private readonly declaredSize: number;
  private receivedSize = 0;
  /** How many of the fields the request was made from. */
  private taken = Infinity;
  private isWhole = false;
  private failure: GatewayError | undefined = undefined;
  private writing: Promise<void> = Promise.resolve();
  private waiting: (() => void)[] = [];

  constructor(
    private readonly exchange: Exchange,
    readonly spool: Spool,
  ) {
    const { incoming, settings } = exchange;
    this.declaredSize = Number(header(incoming.headers, 'content-length'));
    if (!isForm(incoming) || isCompressed(header(incoming.headers, 'content-encoding'))) {
      const message = 'This route takes a form, as multipart/form-data with no content-encoding.';
      throw new GatewayError({ kind: 'request', status: 415, code: 'unsupported_encoding', message });
    }
    if (this.declaredSize > settings.maxUploadSize) throw this.tooLarge();
    const parser = this.parser();
    exchange.onFinish = () => {
      this.fail(invalidRequest('invalid_form', 'The request is over.'));
      incoming.unpipe(parser);
      uploading.delete(incoming.socket);
      spool.close();
    };
    uploading.add(incoming.socket);
    exchange.isUploading = true;
    exchange.client.inviteBody();
    incoming.on('data', ({ length }: Buffer) => this.count(length)).pipe(parser);
  }

  get size(): number {
    return this.isWhole ? this.spool.size : this.declaredSize || 0;
  }

  field(name: string): string | undefined {
    return this.fields.find(([other]) => other === name)?.[1];
  }

  /** Resolves when the fields that come before any file are here. */
  firstFile(): Promise<void> {
    return this.exchange.until(this.when(() => this.files.length > 0 || this.isWhole));
  }

  whole(): Promise<void> {
    return this.exchange.until(this.when(() => this.isWhole));
  }

  /** Guardrails must see every field first, and a budget needs the size. */
  mayGoEarly(route: Route): boolean {
    const { guardrails, budgets } = this.exchange.caller;
    return guardrails.length + route.config.guardrails.length === 0 && (budgets.length === 0 || this.declaredSize > 0);
  }

  /** The text fields so far, as a JSON object. A name that is repeated has a list. */
  takeFields(): ByteList {
    const values = new Map<string, string | string[]>();
    for (const [name, value] of this.fields)
      values.set(name, values.has(name) ? [values.get(name) ?? [], value].flat() : value);
    this.taken = this.fields.length;
    return ByteList.of(Buffer.from(JSON.stringify(Object.fromEntries(values))));
  }

  /** `instead` stands for its one file. */
  encode(fields: ByteList, instead?: Pick<StreamedBody, 'length' | 'pieces'>): StreamedBody {
    const writer = new FormWriter();
    const given = Object.entries(JSON.parse(fields.join().toString()) as Record<string, string | string[]>);
    const start = writer.fields(given.flatMap(([name, value]) => [value].flat().map((one) => [name, one] as const)));
    const end = (): Buffer => Buffer.concat([writer.fields(this.fields.slice(this.taken)), writer.end()]);
    const sizes = this.files.map((file) => writer.fileOverhead(file) + (instead?.length ?? file.end - file.start));
    return {
      contentType: writer.contentType,
      length: this.isWhole ? sizes.reduce((sum, size) => sum + size, start.length + end().length) : undefined,
      pieces: () => this.pieces(writer, start, end, instead),
    };
  }

  private async *pieces(
    writer: FormWriter,
    start: Buffer,
    end: () => Buffer,
    instead?: Pick<StreamedBody, 'pieces'>,
  ): AsyncIterable<Buffer> {
    if (start.length > 0) yield start;
    for (let i = 0; ; i++) {
      await this.when(() => i < this.files.length || this.isWhole);
      const file = this.files[i];
      if (file === undefined) break;
      yield* writer.file(file, instead?.pieces() ?? this.follow(file));
    }
    yield end();
  }

  private async *follow(file: Received): AsyncIterable<Buffer> {
    for (let at = file.start; at < file.end || !file.isWhole;) {
      await this.when(() => at < file.end || file.isWhole);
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
        headers: this.exchange.incoming.headers as Busboy.BusboyHeaders,
        preservePath: true,
        limits: LIMITS,
      });
    } catch {
      throw invalidRequest('invalid_form', 'The content-type of a form must name its boundary.');
    }
    parser.on('field', (name, value, _isNameCut, isCut) => {
      if (isCut) return broken(`has a field over the limit of ${formatSize(LIMITS.fieldSize)}`)();
      if (this.taken < Infinity && DECIDING.test(name))
        return broken(`must have "${name}" once, and before its file`)();
      const refusal = this.exchange.claim.take(value.length);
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
    const file = { ...part, start: this.spool.size, end: this.spool.size, isWhole: false };
    this.files.push(file);
    for await (const piece of stream as AsyncIterable<Buffer>) {
      await this.spool.append(piece);
      file.end = this.spool.size;
      this.wake();
    }
    file.isWhole = true;
  }

  private end(): void {
    this.isWhole = true;
    this.exchange.isUploading = false;
    this.exchange.received(undefined);
  }

  /** An upload has the time of a whole request, so long as it keeps coming. */
  private count(length: number): void {
    const { exchange } = this;
    const { maxUploadSize, receiveTimeout, requestTimeout } = exchange.settings;
    if ((this.receivedSize += length) > maxUploadSize) this.fail(this.tooLarge());
    exchange.deadline = Math.min(performance.now() + receiveTimeout, exchange.startedAt + requestTimeout);
  }

  private async when(isReady: () => boolean): Promise<void> {
    while (this.failure === undefined && !isReady()) await new Promise<void>((resolve) => this.waiting.push(resolve));
    if (this.failure !== undefined) throw this.failure;
  }

  private wake(): void {
    for (const resolve of this.waiting.splice(0)) resolve();
  }

  /** The request is given up first, so that a call which is under way fails for this reason and not as the provider's fault. */
  private fail(error: GatewayError): void {
    this.exchange.abort((this.failure ??= error));
    this.wake();
  }

  private tooLarge(): GatewayError {
    const message = `The upload is larger than the limit of ${formatSize(this.exchange.settings.maxUploadSize)}.`;
    return new GatewayError({ kind: 'request', status: 413, code: 'request_too_large', message });
  }
}
