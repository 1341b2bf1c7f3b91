import { isUtf8 } from 'node:buffer';
import { invalidRequest, type GatewayError } from '@sluice/core';
import { JsonLimitError, JsonReader, type JsonType } from './json-reader';
import { JsonSyntaxError } from './json-tokens';

const MAX_FIELDS = 256;
const MAX_NAME_LENGTH = 256;
const NO_GUARDED_NAMES: ReadonlySet<string> = new Set();

/** The location of one member of an object in the bytes. */
export interface Field {
  readonly name: string;
  readonly type: JsonType;
  /** The offset of the name's opening quote. */
  readonly start: number;
  readonly valueStart: number;
  readonly end: number;
}

const ARTICLES: Readonly<Record<JsonType, string>> = {
  object: 'an object',
  array: 'an array',
  string: 'a string',
  number: 'a number',
  boolean: 'true or false',
  null: 'null',
};

/**
 * The members of one object in a request. Names that the gateway and a provider could read differently are rejected:
 * parsers disagree on which of two equal names wins, and Go's parser ignores case.
 */
export class JsonFields {
  readonly list: Field[];

  /**
   * Reads the next object, or takes the list of an earlier reading. `guarded` holds the names that the gateway acts on,
   * which must be spelled exactly.
   */
  constructor(source: JsonReader | Field[], guarded = NO_GUARDED_NAMES) {
    this.list = Array.isArray(source) ? source : [];
    if (!Array.isArray(source)) this.read(source, guarded);
  }

  private read(reader: JsonReader, guarded: ReadonlySet<string>): void {
    for (let more = reader.openObject(); more; more = reader.nextMember()) {
      reader.nextByte();
      const start = reader.at;
      const name = reader.readName();
      this.checkName(name, guarded);
      const type = reader.peek();
      const valueStart = reader.at;
      reader.skipValue();
      this.list.push({ name, type, start, valueStart, end: reader.at });
    }
  }

  /** Validates a whole request body, and finds its top-level fields. */
  static ofRequest(reader: JsonReader, guarded: ReadonlySet<string>): JsonFields {
    if (reader.nextByte() === -1)
      throw invalidRequest('invalid_json', 'The request body is empty. Send a JSON object.');
    if (!isUtf8(reader.bytes)) throw notUtf8(reader.bytes);
    try {
      const type = reader.peek();
      if (type !== 'object') {
        reader.skipValue();
        throw invalidRequest('invalid_json', `The request body must be a JSON object, not ${ARTICLES[type]}.`);
      }
      const fields = new JsonFields(reader, guarded);
      reader.close();
      return fields;
    } catch (error) {
      if (error instanceof JsonLimitError)
        throw invalidRequest('json_too_deep', `The request body is ${error.message}.`);
      if (!(error instanceof JsonSyntaxError)) throw error;
      throw invalidRequest('invalid_json', `The request body is not valid JSON: ${error.message}.`);
    }
  }

  find(name: string): Field | undefined {
    for (const field of this.list) if (field.name === name) return field;
    return undefined;
  }

  /** Returns a field, or throws if it has another type. As at OpenAI, `null` is the same as absent. */
  optional(name: string, type: JsonType): Field | undefined {
    const field = this.find(name);
    if (field === undefined || field.type === 'null') return undefined;
    if (field.type !== type) throw wrongType(field, ARTICLES[type]);
    return field;
  }

  required(name: string, type: JsonType): Field {
    const field = this.optional(name, type);
    if (field === undefined) throw missingField(name);
    return field;
  }

  private checkName(name: string, guarded: ReadonlySet<string>): void {
    if (this.list.length === MAX_FIELDS) {
      throw invalidRequest(
        'too_many_fields',
        `The request has more than the limit of ${MAX_FIELDS} fields in one object.`,
      );
    }
    if (name.length > MAX_NAME_LENGTH) {
      throw invalidRequest(
        'invalid_value',
        `A field's name is longer than the limit of ${MAX_NAME_LENGTH} characters.`,
      );
    }
    if (this.find(name) !== undefined) {
      const shown = name.slice(0, 64);
      throw invalidRequest('ambiguous_field', `The field "${shown}" appears twice.`, shown);
    }
    if (guarded.has(name)) return;
    // Convert to upper case first, so that the long s and the Kelvin sign fold as they do in Go.
    const folded = name.toUpperCase().toLowerCase();
    if (guarded.has(folded)) {
      throw invalidRequest('ambiguous_field', `The field "${name}" must be spelt "${folded}".`, name);
    }
  }
}

/** Moves the reader to a field's value. */
export function seek(reader: JsonReader, field: Field): JsonReader {
  reader.at = field.valueStart;
  return reader;
}

export function missingField(name: string): GatewayError {
  return invalidRequest('missing_field', `The field "${name}" is required.`, name);
}

export function wrongType(field: Field, expected: string): GatewayError {
  const found = field.type === 'boolean' ? 'a boolean' : ARTICLES[field.type];
  return invalidRequest('invalid_type', `"${field.name}" must be ${expected}, not ${found}.`, field.name);
}

function notUtf8(bytes: Buffer): GatewayError {
  const hint = bytes[0] === 0x1f && bytes[1] === 0x8b ? ' It looks like gzip: send "content-encoding: gzip".' : '';
  return invalidRequest('invalid_json', `The request body is not valid UTF-8.${hint}`);
}
