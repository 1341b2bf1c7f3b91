import { estimateTokens, type ByteList } from '@sluice/core';
import { BodyHints } from './json/body-hints';
import { JsonFields, type Field } from './json/json-fields';
import type { JsonReader } from './json/json-reader';
import type { LongValues } from './json/long-values';
import { issuerOf } from './neutral/signed-reasoning';
import { estimateWithMedia, type MediaPositions } from './text/inline-media';

/** What scanning needs to know about one kind of request body. */
export interface RequestSchema {
  /** The top-level fields that the gateway acts on, whose names must be spelled exactly. */
  readonly guarded: ReadonlySet<string>;
  readonly media: MediaPositions;
  /** True if media is under names that the reader does not notice, so that its positions are always visited. */
  readonly hidesMedia?: boolean;
}

/** All that a scan learns by walking through a body. A survey is plain data, so another thread can make it. */
export interface BodySurvey {
  readonly fields: Field[];
  readonly estimatedTokens: number;
  /** The issuer of the last reasoning that the gateway encoded. A body that has any cannot pass through unchanged. */
  readonly lastIssuer: string | undefined;
  readonly namesFiles: boolean;
  readonly hints: Omit<BodyHints, 'member' | 'object'>;
  /** The approximate number of JSON values in the body. */
  readonly values: number;
  /** Absent if the body has no long values. */
  readonly longValues: LongValues | undefined;
  /** The results of `RequestBody.once`. Only a survey that is made for another thread keeps them. */
  readonly readings: Map<string, unknown> | undefined;
}

/** Bodies that have been surveyed on another thread. Scanning one of them takes next to no time. */
export const SURVEYED = new WeakMap<ByteList, BodySurvey>();

/** Bodies whose scan is to keep its readings, because it runs for another thread. */
export const KEEPS_READINGS = new WeakSet<ByteList>();

/** Validates a request body, or throws a 400. */
export function surveyBody(reader: JsonReader, schema: RequestSchema, keepsReadings: boolean): BodySurvey {
  const { guarded, media, hidesMedia } = schema;
  const { bytes } = reader;
  const hints = (reader.hints = new BodyHints());
  const { list: fields } = JsonFields.ofRequest(reader, guarded);
  reader.hints = undefined;
  const reasoning = reader.lastEncodedReasoning;
  return {
    fields,
    estimatedTokens: reader.sawMedia || hidesMedia ? estimateWithMedia(bytes, media) : estimateTokens(bytes.length),
    lastIssuer: reasoning === -1 ? undefined : issuerOf(bytes.toString('latin1', reasoning + 1, reasoning + 64)),
    namesFiles: reader.sawFileId || fields.some(({ name }) => name[4] === '_' && /^file_id/i.test(name)),
    hints,
    values: reader.values,
    longValues: reader.longValues,
    readings: keepsReadings ? new Map() : undefined,
  };
}
