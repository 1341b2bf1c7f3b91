import { estimateTokens, estimatedUsage, malformedResponse, type ByteList, type GatewayError } from '@sluice/core';
import { scanResponse, toResponseError } from '../response-fields';
import type { ResponseContext, ParsedResponse } from '../client-request';
import { filteredResponse } from '../errors/response-errors';
import { readErrorReport } from '../errors/error-report';
import { JsonReader } from '../json/json-reader';
import type { JsonObject } from '../json/json-value';
import { choiceFailure, isFiltered, isLabel } from './chat-choice';
import { readChatTier, readChatUsage } from './chat-usage';

/** The parts of a choice that are kept. The text and the log probabilities can take megabytes, and are skipped. */
type Choice = { finish_reason: unknown; error: unknown; contentBytes: number | undefined };

/** Checks that a 200 response holds a completion, and reads its usage. The client gets the same bytes. */
export function readChatResponse(body: ByteList, inputTokens: number, context: ResponseContext): ParsedResponse {
  let response: { items: Choice[]; fields: JsonObject };
  try {
    response = body.read((bytes) => scanResponse(new JsonReader(bytes), 'choices', scanChoice));
  } catch (error) {
    return { failure: toResponseError(error, body), usage: undefined };
  }
  const usage = readChatUsage(response.fields);
  const failure = findFailure(response.fields, response.items, context);
  if (failure !== undefined) return { failure, usage };
  if (usage !== undefined) return { body, usage };
  const bytes = response.items.reduce((sum, choice) => sum + (choice.contentBytes ?? 0), 0);
  const serviceTier = readChatTier(response.fields);
  return { body, usage: { ...estimatedUsage(inputTokens, estimateTokens(bytes)), serviceTier } };
}

function scanChoice(reader: JsonReader): Choice {
  const choice: Choice = { finish_reason: undefined, error: undefined, contentBytes: undefined };
  for (let more = reader.openObject(); more; more = reader.nextMember()) {
    const name = reader.readName();
    if (name === 'finish_reason') choice.finish_reason = reader.readValue();
    else if (name === 'error') choice.error = reader.readValue();
    else if (name === 'message' && reader.peek() === 'object') choice.contentBytes = measureMessage(reader);
    else reader.skipValue();
  }
  return choice;
}

function measureMessage(reader: JsonReader): number {
  let bytes = 0;
  for (let more = reader.openObject(); more; more = reader.nextMember()) {
    const name = reader.readName();
    const type = reader.peek();
    const start = reader.at;
    reader.skipValue();
    // The quotes or brackets around the value are not counted.
    if (!isLabel(name) && (type === 'string' || type === 'array' || type === 'object')) bytes += reader.at - start - 2;
  }
  return bytes;
}

function findFailure(
  fields: JsonObject,
  choices: readonly Choice[],
  context: ResponseContext,
): GatewayError | undefined {
  const report = readErrorReport(fields);
  if (report !== undefined) return context.classifyError(report);
  if (choices.length === 0) return malformedResponse('has no choices');
  let emptiedByFilter = context.filterFallsBack;
  for (const choice of choices) {
    const failure = choiceFailure(choice, context);
    if (failure !== undefined) return failure;
    // Azure omits the message from a choice that it filtered.
    if (choice.contentBytes === undefined && !isFiltered(choice))
      return malformedResponse('has a choice with no message');
    emptiedByFilter &&= isFiltered(choice) && !choice.contentBytes;
  }
  return emptiedByFilter ? filteredResponse() : undefined;
}
