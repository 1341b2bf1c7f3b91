import { ByteList, decodeText, isUtf16, unsupportedByTarget } from '@sluice/core';
import { KEEPS_READINGS, SURVEYED, surveyBody, type BodySurvey, type RequestSchema } from './body-survey';
import { JsonFields, seek } from './json/json-fields';
import { JsonReader } from './json/json-reader';
import { JsonSplice } from './json/json-splice';
import { parseTree, type TreeObject } from './json/json-tree';
import type { JsonObject } from './json/json-value';
import { parseLazily } from './json/parse-lazily';
import { parseKeepingRaw } from './json/raw-json';
import { checkModelName } from './model-name';

/** Parsing more values than this would block other requests, and take many times the body's size in memory. */
export const MAX_PARSED_VALUES = 500_000;

/**
 * A parsed body takes its text at up to two bytes a character, a copy of its strings, and a few objects for each value.
 */
const MEMORY_PER_BYTE = 4;
const MEMORY_PER_VALUE = 150;

/** A validated JSON request body, with its top-level fields and its model. */
export class RequestBody {
  readonly fields: JsonFields;
  readonly model: string;
  readonly estimatedTokens: number;
  readonly lastIssuer: string | undefined;
  readonly namesFiles: boolean;
  readonly hints: BodySurvey['hints'];
  readonly values: number;
  /** Called before the body is parsed, so that memory can be reserved. An exception prevents the parsing. */
  beforeParsing: (() => void) | undefined = undefined;
  /** Called before a plan walks through the body again without parsing it. An exception prevents that. */
  beforeRescanning: (() => void) | undefined = undefined;

  private constructor(
    readonly bytes: ByteList,
    readonly survey: BodySurvey,
    reader: JsonReader,
  ) {
    this.fields = new JsonFields(survey.fields);
    this.estimatedTokens = survey.estimatedTokens;
    this.lastIssuer = survey.lastIssuer;
    this.namesFiles = survey.namesFiles;
    this.hints = survey.hints;
    this.values = survey.values;
    this.model = checkModelName(seek(reader, this.fields.required('model', 'string')).readString());
  }

  /** Scans `bytes`, then calls `finish` to read more from them. `finish` must not keep the reader. */
  static scan<T>(bytes: ByteList, schema: RequestSchema, finish: (body: RequestBody, reader: JsonReader) => T): T {
    dropByteOrderMark(bytes);
    return bytes.read((contiguous) => {
      const reader = new JsonReader(contiguous);
      const survey = SURVEYED.get(bytes) ?? surveyBody(reader, schema, KEEPS_READINGS.has(bytes));
      return finish(new RequestBody(bytes, survey, reader), reader);
    });
  }

  /**
   * Runs a reading that may take long in a large body, unless the thread that surveyed the body has run it. The result
   * must be plain data.
   */
  once<T>(name: string, read: () => T): T {
    const { readings } = this.survey;
    if (readings === undefined) return read();
    if (!readings.has(name)) readings.set(name, read());
    return readings.get(name) as T;
  }

  /** The approximate memory, in bytes, that the body takes once it has been parsed into a conversation. */
  get parsedSize(): number {
    return MEMORY_PER_BYTE * this.bytes.length + MEMORY_PER_VALUE * Math.min(this.values, MAX_PARSED_VALUES);
  }

  /** Starts the edits for one attempt, by setting the target's model. */
  splice(model: string): JsonSplice {
    const splice = new JsonSplice(this.bytes);
    if (model !== this.model) splice.set(this.fields, 'model', JSON.stringify(model));
    return splice;
  }

  /** Returns true if the bytes contain `text`. Use it as a cheap test before parsing. */
  mentions(text: string): boolean {
    this.beforeRescanning?.();
    return this.bytes.read((bytes) => bytes.includes(text));
  }

  /** Parses the body. */
  parse(): JsonObject {
    this.checkValues();
    this.beforeParsing?.();
    return parseKeepingRaw(
      this.bytes.read((bytes) => bytes.toString()),
      true,
    ) as JsonObject;
  }

  /** Parses the body for a client codec, which reads the conversation's long texts without decoding them. */
  parseConversation(): JsonObject {
    const { bytes } = this;
    const { longValues } = this.survey;
    // `JSON.parse` is faster for a body that consists mostly of small values.
    if (longValues === undefined || longValues.stringSize < bytes.length / 4) return this.parse();
    this.checkValues();
    this.beforeParsing?.();
    return parseLazily(bytes.join(), longValues);
  }

  /** Parses the body into a tree, for editing nested fields. */
  tree(): TreeObject {
    this.checkValues();
    this.beforeParsing?.();
    return this.bytes.read(parseTree);
  }

  /** Throws if the body has too many values to parse. */
  checkValues(): void {
    if (this.values > MAX_PARSED_VALUES) {
      throw unsupportedByTarget(
        `a body that has to be parsed and has more than the limit of ${MAX_PARSED_VALUES} JSON values`,
      );
    }
  }
}

/**
 * Converts a body to plain UTF-8. Windows tools write a byte-order mark and often UTF-16, and providers accept neither.
 */
export function dropByteOrderMark(bytes: ByteList): void {
  if ((bytes.pieces[0]?.[0] ?? 0) < 0xef) return;
  const joined = bytes.join();
  const text = isUtf16(joined) || joined[0] === 0xef ? decodeText(joined) : undefined;
  if (text === undefined) return;
  bytes.clear();
  bytes.push(Buffer.from(text));
}
