import { randomBytes } from 'node:crypto';

export interface FilePart {
  readonly name: string;
  readonly filename: string | undefined;
  readonly type: string;
}

const LINE_END = Buffer.from('\r\n');

/** Writes multipart/form-data. A form is always re-encoded, so that a provider cannot parse it differently from the gateway. */
export class FormWriter {
  private readonly boundary = `sluice${randomBytes(16).toString('hex')}`;

  get contentType(): string {
    return `multipart/form-data; boundary=${this.boundary}`;
  }

  fields(fields: readonly (readonly [string, string])[]): Buffer {
    return Buffer.from(fields.map(([name, value]) => `${this.head(name)}\r\n\r\n${value}\r\n`).join(''));
  }

  async *file(part: FilePart, content: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    yield this.fileHead(part);
    yield* content;
    yield LINE_END;
  }

  fileOverhead(part: FilePart): number {
    return this.fileHead(part).length + LINE_END.length;
  }

  end(): Buffer {
    return Buffer.from(`--${this.boundary}--\r\n`);
  }

  private fileHead({ name, filename = 'upload', type }: FilePart): Buffer {
    const known = /^[\w.+-]+\/[\w.+-]+$/.test(type) ? type : 'application/octet-stream';
    return Buffer.from(`${this.head(name)}; filename="${quoted(filename)}"\r\nContent-Type: ${known}\r\n\r\n`);
  }

  private head(name: string): string {
    return `--${this.boundary}\r\nContent-Disposition: form-data; name="${quoted(name)}"`;
  }
}

/** Escapes a field's or a file's name as browsers do. */
function quoted(text: string): string {
  return text.replace(/["\\\p{Cc}]/gu, (character) => encodeURIComponent(character));
}
