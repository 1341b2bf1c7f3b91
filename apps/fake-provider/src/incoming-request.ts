import { createHash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isJsonObject, tryParseJson, type JsonObject } from './json-fields';
import { invalid } from './api-error';
import { parseScript, type Script } from './script';
import type { ObjectStore } from './object-store';
import type { Signer } from './signer';

/** A request whose body has been fully received. */
export class IncomingRequest {
  private hash: string | undefined;
  private fields: JsonObject | undefined;

  constructor(
    readonly url: string,
    readonly headers: IncomingHttpHeaders,
    readonly bytes: Buffer,
    readonly signer: Signer,
    readonly objectStore: ObjectStore,
    private readonly defaults: Script,
  ) {}

  get path(): string {
    return pathOf(this.url);
  }

  get query(): URLSearchParams {
    return new URLSearchParams(this.url.slice(this.path.length));
  }

  get body(): JsonObject {
    const body = this.fields ?? tryParseJson(this.bytes.toString());
    if (!isJsonObject(body)) throw invalid('The body is not a JSON object.');
    return (this.fields = body);
  }

  /** The SHA-256 of the URL and the body, as 64 hex digits. */
  get digest(): string {
    return (this.hash ??= createHash('sha256').update(this.url).update(this.bytes).digest('hex'));
  }

  /** Returns a copy with another body and no headers, for one line of a batch. */
  withBody(bytes: Buffer): IncomingRequest {
    return new IncomingRequest(this.url, {}, bytes, this.signer, this.objectStore, this.defaults);
  }

  /** Returns an alphanumeric id that is determined by the request and by a position in the response. */
  id(position: number, length: number): string {
    const hash = createHash('sha256').update(`${this.digest} ${position}`).digest('base64');
    return hash.slice(0, length).replace(/[+/]/g, 'x');
  }

  /** Returns the effective script: the server's defaults, overridden by the `x-fake` header and then by `inPrompt`. */
  script(inPrompt: string | undefined): Script {
    return parseScript(inPrompt, parseScript(this.headers['x-fake']?.toString(), this.defaults));
  }

  /** Returns the model or id in the path, which is the first group of `pattern`, URL-decoded. */
  pathParam(pattern: RegExp): string {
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
