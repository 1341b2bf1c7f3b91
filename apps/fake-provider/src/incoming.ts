import { createHash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isFields, parsed, type Fields } from './fields';
import { invalid } from './refusal';
import { parseScript, type Script } from './script';
import type { Shelf } from './shelf';
import type { Signer } from './signer';

/** One request that has arrived in full. */
export class Incoming {
  private hash: string | undefined;
  private fields: Fields | undefined;

  constructor(
    readonly url: string,
    readonly headers: IncomingHttpHeaders,
    readonly bytes: Buffer,
    readonly signer: Signer,
    readonly shelf: Shelf,
    private readonly defaults: Script,
  ) {}

  get path(): string {
    return pathOf(this.url);
  }

  get query(): URLSearchParams {
    return new URLSearchParams(this.url.slice(this.path.length));
  }

  get body(): Fields {
    const body = this.fields ?? parsed(this.bytes.toString());
    if (!isFields(body)) throw invalid('The body is not a JSON object.');
    return (this.fields = body);
  }

  /** 64 hex digits that differ from one request to another. */
  get digest(): string {
    return (this.hash ??= createHash('sha256').update(this.url).update(this.bytes).digest('hex'));
  }

  /** For one line of a batch. */
  withBody(bytes: Buffer): Incoming {
    return new Incoming(this.url, {}, bytes, this.signer, this.shelf, this.defaults);
  }

  /** Letters and digits that differ by request and by position in the answer. */
  id(position: number, length: number): string {
    const hash = createHash('sha256').update(`${this.digest} ${position}`).digest('base64');
    return hash.slice(0, length).replace(/[+/]/g, 'x');
  }

  /** The server's script, then the header's, then the one found in the prompt. */
  script(inPrompt: string | undefined): Script {
    return parseScript(inPrompt, parseScript(this.headers['x-fake']?.toString(), this.defaults));
  }

  /** The model or the id that the path names, which is the pattern's first group. */
  modelIn(pattern: RegExp): string {
    try {
      return decodeURIComponent(pattern.exec(this.path)?.[1] ?? '');
    } catch {
      throw invalid('The provided model identifier is invalid.');
    }
  }
}

export function pathOf(url: string): string {
  return url.includes('?') ? url.slice(0, url.indexOf('?')) : url;
}
