import { malformedResponse, type ByteList } from '@sluice/core';
import type { Destination } from '../destination';
import type { JsonReader } from '../json/json-reader';
import { isDigit } from '../json/json-tokens';
import { parseJson } from '../json/json-value';

export type Encoding = 'float' | 'base64';

/** The location of one embedding's value in a response. */
export interface Vector {
  readonly encoding: Encoding;
  readonly start: number;
  readonly end: number;
}

/** Bytes that no number contains. `null`, `NaN`, `Infinity` and the text after a missing bracket each contain one. */
const NOT_IN_NUMBERS = [...Buffer.from('nN"')];

/**
 * Skips a vector by searching for its end. Vectors make up nearly all of a response, and reading each number would cost
 * several times as much as the rest of the request.
 */
export function skipVector(reader: JsonReader): Vector {
  const { bytes } = reader;
  const type = reader.peek();
  const start = reader.at++;
  if (type === 'string') {
    const end = bytes.indexOf(0x22, start + 1) + 1;
    if (end <= start + 2) throw badVector();
    reader.at = end;
    return { encoding: 'base64', start, end };
  }
  if (type !== 'array' || reader.peek() !== 'number') throw badVector();
  const end = bytes.indexOf(0x5d, start) + 1;
  const numbers = bytes.subarray(start, end);
  if (end === 0 || NOT_IN_NUMBERS.some((byte) => numbers.includes(byte))) throw badVector();
  reader.at = end;
  return { encoding: 'float', start, end };
}

/** Returns the vector as JSON text in the other encoding. Base64 holds little-endian 32-bit floats. */
export function convertVector(bytes: Buffer, vector: Vector): string {
  const value = parseJson(bytes.toString('latin1', vector.start, vector.end));
  if (Array.isArray(value) && value.every(isFloat32)) {
    const packed = Buffer.allocUnsafe(value.length * 4);
    value.forEach((item, i) => packed.writeFloatLE(item, i * 4));
    return `"${packed.toString('base64')}"`;
  }
  if (typeof value !== 'string' || !/^[\w+/-]+=*$/.test(value)) throw badVector();
  const packed = Buffer.from(value, 'base64');
  if (packed.length === 0 || packed.length % 4 !== 0) throw badVector();
  const numbers = Array.from({ length: packed.length / 4 }, (_, i) => packed.readFloatLE(i * 4));
  if (!numbers.every(Number.isFinite)) throw badVector();
  return JSON.stringify(numbers);
}

function isFloat32(value: unknown): value is number {
  return typeof value === 'number' && Number.isFinite(Math.fround(value));
}

/** Skips the next value and returns its location, if that value is a list of numbers. */
export function takeVector(reader: JsonReader): Vector | undefined {
  if (reader.peek() !== 'array') return undefined;
  const start = reader.at++;
  const byte = reader.nextByte();
  reader.at = start;
  if (byte !== 0x2d && !isDigit(byte)) return undefined;
  return Object.assign(new Skipped(), skipVector(reader));
}

/** Marks the results of `takeVector`, so that no JSON from a provider can be mistaken for one. */
class Skipped {}

/** Returns a result of `takeVector` as JSON in the given encoding. The bytes are a copy. */
export function vectorBytes(bytes: Buffer, value: unknown, encoding: Encoding): Buffer {
  if (!(value instanceof Skipped)) throw badVector();
  const vector = value as Vector;
  return encoding === 'float'
    ? Buffer.from(bytes.subarray(vector.start, vector.end))
    : Buffer.from(convertVector(bytes, vector));
}

function badVector(): Error {
  return malformedResponse('has an embedding that is not a list of numbers');
}

/** The vectors in the response to one part, as JSON in the client's encoding. */
export interface Vectors {
  readonly vectors: readonly ByteList[];
  /** Zero if the provider reported no usage. */
  readonly tokens: number;
}

/** Runs `readVectors`, on another thread if the body is heavy. */
export type VectorsJob = (
  name: 'readVectors',
  body: ByteList,
  destination: Destination,
  count: number,
  encoding: Encoding,
) => Vectors | Promise<Vectors>;

/** The top-level field of a response in Google's format, which holds one vector or a list. */
export type VectorShape = 'embedding' | 'embeddings';
