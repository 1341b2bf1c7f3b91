import { ByteList, estimatedUsage, malformedResponse, type Usage } from '@sluice/core';
import { scanResponse, toResponseError } from '../response-fields';
import type { ResponseContext, ParsedResponse } from '../client-request';
import { readErrorReport } from '../errors/error-report';
import { JsonReader } from '../json/json-reader';
import { isCount, isObject } from '../json/json-value';
import type { ExpectedEmbeddings } from '../response-format';
import { statedUsd } from '../usage-fields';
import { convertVector, skipVector, type Encoding, type Vector } from './vector';

/** An item of the response's `data`. */
interface Row {
  readonly index: unknown;
  readonly start: number;
  readonly end: number;
  readonly vector: Vector;
}

/**
 * Checks that a 200 response holds one vector for each input. The client gets the same bytes, unless the vectors are
 * out of order or not in the requested encoding.
 */
export function readEmbeddingsResponse(
  body: ByteList,
  expected: ExpectedEmbeddings,
  context: ResponseContext,
): ParsedResponse {
  let usage: Usage | undefined;
  try {
    return body.read((bytes) => {
      const { items: rows, fields } = scanResponse(new JsonReader(bytes), 'data', scanRow);
      usage = readUsage(fields.usage);
      const report = readErrorReport(fields);
      if (report !== undefined) throw context.classifyError(report);
      const ordered = inInputOrder(rows, expected.count);
      const intact = ordered.every((row, i) => row === rows[i] && row.vector.encoding === expected.encoding);
      return {
        body: intact ? body : rebuild(bytes, rows, ordered, expected.encoding),
        usage: usage ?? estimatedUsage(expected.estimatedInputTokens, 0),
      };
    });
  } catch (error) {
    return { failure: toResponseError(error, body), usage };
  }
}

function scanRow(reader: JsonReader, position: number): Row {
  reader.nextByte();
  const start = reader.at;
  let index: unknown;
  let vector: Vector | undefined;
  for (let more = reader.openObject(); more; more = reader.nextMember()) {
    const name = reader.readName();
    if (name === 'embedding') vector = skipVector(reader);
    else if (name === 'index') index = reader.readValue();
    else reader.skipValue();
  }
  if (vector === undefined) throw malformedResponse('has an item with no embedding');
  // Google's OpenAI-compatible route omits an index of zero, and some servers omit every index.
  return { index: index ?? position, start, end: reader.at, vector };
}

function inInputOrder(rows: readonly Row[], count: number): Row[] {
  if (rows.length !== count) throw malformedResponse(`has ${rows.length} embeddings for ${count} inputs`);
  const ordered = new Array<Row>(count);
  for (const row of rows) {
    if (!isCount(row.index) || row.index >= count || ordered[row.index] !== undefined) {
      throw malformedResponse('has an embedding whose index is repeated or matches no input');
    }
    ordered[row.index] = row;
  }
  return ordered;
}

function rebuild(bytes: Buffer, rows: readonly Row[], ordered: readonly Row[], encoding: Encoding): ByteList {
  const text = (start: number, end?: number): string => bytes.toString('latin1', start, end);
  const items = ordered.map(({ start, end, vector }) =>
    vector.encoding === encoding
      ? text(start, end)
      : text(start, vector.start) + convertVector(bytes, vector) + text(vector.end, end),
  );
  const whole = text(0, (rows[0] as Row).start) + items.join(',') + text((rows.at(-1) as Row).end);
  return ByteList.of(Buffer.from(whole, 'latin1'));
}

function readUsage(usage: unknown): Usage | undefined {
  if (!isObject(usage)) return undefined;
  const input = [usage.prompt_tokens, usage.total_tokens].filter(isCount).find(Boolean);
  if (input === undefined) return undefined;
  return { input, cacheRead: 0, cacheWrite: 0, output: 0, reasoning: 0, estimated: false, statedUsd: statedUsd(usage) };
}
