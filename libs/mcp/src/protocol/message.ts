import { isUtf8 } from 'node:buffer';
import { invalidRequest } from '@sluice/core';
import { JsonSyntaxError } from '@sluice/dialects';
import { Json } from './json';
import { NAMED_BY } from './revisions';

const MAX_ID_BYTES = 1024;
const MAX_NAME_LENGTH = 4096;
/** The members by which the gateway decides what a client may do. */
const DECISIVE = new Set(
  'id method params result error name uri arguments argument context inputResponses ref notifications taskId taskIds _meta'.split(
    ' ',
  ),
);
const SPELLINGS = new Map([...DECISIVE].map((name) => [name.toLowerCase(), name]));

/** A JSON-RPC request, notification or response. */
export class Message {
  readonly method: string | undefined;

  private constructor(readonly json: Json) {
    this.method = json.get('method')?.string;
  }

  static request(id: unknown, method: string, params?: unknown): Message {
    return new Message(Json.of({ jsonrpc: '2.0', id, method, params }));
  }

  static notification(method: string, params?: unknown): Message {
    return Message.request(undefined, method, params);
  }

  static result(id: unknown, result: unknown): Message {
    return new Message(Json.of({ jsonrpc: '2.0', id, result }));
  }

  static error(id: unknown, error: unknown): Message {
    return new Message(Json.of({ jsonrpc: '2.0', id, error }));
  }

  /** Returns `undefined` if the bytes are not a JSON-RPC message. */
  static read(bytes: Buffer): Message | undefined {
    try {
      const message = new Message(Json.parse(bytes));
      return message.isWellFormed ? message : undefined;
    } catch (error) {
      if (error instanceof JsonSyntaxError) return undefined;
      throw error;
    }
  }

  /** Reads a client's message. Throws a 400 unless the gateway and any server would read it alike. */
  static fromClient(bytes: Buffer): Message {
    if (!isUtf8(bytes)) throw invalidRequest('invalid_json', 'The request body is not valid UTF-8.');
    let message: Message;
    try {
      message = new Message(Json.parse(bytes));
    } catch (error) {
      if (!(error instanceof JsonSyntaxError)) throw error;
      throw invalidRequest('invalid_json', `The request body is not valid JSON: ${error.message}.`);
    }
    if (message.json.type === 'array')
      throw invalidRequest('invalid_message', 'Batches are not supported. Send each message in a request of its own.');
    for (const object of [message.json, message.params, message.params?.get('notifications')])
      if (object !== undefined) checkUnambiguous(object);
    const { id, method, params } = message;
    const hasValidId =
      id === undefined || ((id.type === 'string' || id.type === 'number') && id.latin1.length <= MAX_ID_BYTES);
    const hasValidMethod =
      method === undefined || (/^[!-~]{1,128}$/.test(method) && /object|null/.test(params?.type ?? 'null'));
    if (!message.isWellFormed || !hasValidId || !hasValidMethod)
      throw invalidRequest(
        'invalid_message',
        'The request body must be one JSON-RPC request, notification or response.',
      );
    return message;
  }

  get id(): Json | undefined {
    return this.json.get('id');
  }

  get params(): Json | undefined {
    return this.json.get('params');
  }

  get result(): Json | undefined {
    return this.error === undefined ? this.json.get('result') : undefined;
  }

  /** Some servers write both members of a response, with `null` in the one that does not apply. */
  get error(): Json | undefined {
    const error = this.json.get('error');
    return error?.type === 'null' ? undefined : error;
  }

  get errorCode(): unknown {
    return this.error?.get('code')?.value;
  }

  get meta(): Json | undefined {
    return this.params?.get('_meta');
  }

  get isRequest(): boolean {
    return this.method !== undefined && this.id !== undefined;
  }

  /** The tool's or the prompt's name, or the resource's URI, if the method takes one. */
  get name(): string | undefined {
    const param = NAMED_BY.get(this.method ?? '');
    return param && this.params?.get(param)?.string;
  }

  /** Returns a string parameter, or throws. */
  required(param: string, from: Json | undefined = this.params): string {
    const value = from?.get(param)?.string;
    if (value && value.length <= MAX_NAME_LENGTH && value.isWellFormed() && !/\p{Cc}/u.test(value)) return value;
    throw invalidRequest(
      'invalid_params',
      `${this.method} needs "${param}", as one line of up to ${MAX_NAME_LENGTH} characters.`,
    );
  }

  withId(id: unknown): this {
    this.json.set('id', id);
    return this;
  }

  private get isWellFormed(): boolean {
    if (this.json.get('method') !== undefined) return this.method !== undefined;
    return this.error?.type === 'object' || (this.result?.type === 'object' && this.id !== undefined);
  }
}

/** Parsers disagree on which of two equal names wins, and Go's ignores case. */
function checkUnambiguous(object: Json): void {
  for (const name of object.members.keys()) {
    const folded = DECISIVE.has(name) ? name : SPELLINGS.get(name.toUpperCase().toLowerCase());
    if (folded !== undefined && folded !== name)
      throw invalidRequest('invalid_message', `The field "${name}" must be spelt "${folded}".`);
  }
  if (object.hasDuplicates) throw invalidRequest('invalid_message', 'A field of the message appears twice.');
}
