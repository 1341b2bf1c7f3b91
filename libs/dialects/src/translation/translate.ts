import { GatewayError, invalidRequest, unsupportedByTarget } from '@sluice/core';
import type { AttemptContext, CallPlan, DialectPlan } from '../client-request';
import type { Destination } from '../destination';
import { asInvokePlan, canInvoke } from '../invoke/invoke-plan';
import { writeJsonBytes } from '../json/json-bytes';
import { Input } from '../json/json-input';
import type { JsonObject } from '../json/json-value';
import { placeCacheMarkers } from '../neutral/cache-markers';
import type { ClientCodec, ReadRequest } from '../neutral/codecs';
import type { Conversation } from '../neutral/conversation';
import { PROVIDER_DIALECTS } from '../provider-dialects';
import { readerFor } from '../reader-for';
import type { CallHistory } from '../response-format';
import { chooseDialect } from './choose-dialect';
import { removeRefusedFields } from './dropped-fields';
import { askForToolCall, canForceTools } from './forced-tool';
import { addOutputTool } from './output-tool';
import { callHistory, restoreReasoning } from './signature-memory';

export interface Translatable {
  readonly codec: ClientCodec;
  readonly body: JsonObject;
  readonly stream: boolean;
  readonly estimatedInputTokens: number;
}

/**
 * Plans a request to a provider that does not speak the client's dialect. Returns a promise only if reasoning has to be
 * recalled.
 */
export function translate(
  request: Translatable,
  destination: Destination,
  context: AttemptContext,
): CallPlan | Promise<CallPlan> {
  const read = readRequest(request, destination, context);
  const history = callHistory(read.conversation);
  const restoring = restoreReasoning(read.conversation, history, context.memory);
  const write = (): CallPlan => {
    const planned = plan(request, read, history, chooseDialect(read.conversation, destination), context);
    return planned.route === 'messages' && canInvoke(destination) ? asInvokePlan(planned, context) : planned;
  };
  return restoring === undefined ? write() : restoring.then(write);
}

/**
 * Reads a request into canonical form. An invalid request rules out only this target, because a provider of the
 * client's own dialect may accept it.
 */
export function readRequest(
  { codec, body }: Pick<Translatable, 'codec' | 'body'>,
  destination: Destination,
  context: AttemptContext,
): ReadRequest {
  try {
    const read = codec(new Input(body), destination, context);
    if (read.conversation.turns.length === 0) throw invalidRequest('invalid_value', 'The request has no messages.');
    return read;
  } catch (error) {
    if (!(error instanceof GatewayError) || error.kind !== 'request') throw error;
    const { status, code, message, param } = error;
    throw new GatewayError({ kind: 'unsuited', status, code, message, param });
  }
}

/** Adapts a conversation to a model's rules, in any dialect. Returns the name of the output tool, if one is needed. */
export function adaptToModel(conversation: Conversation, { rules, dialects }: Destination): string | undefined {
  const outputTool = addOutputTool(conversation, rules, PROVIDER_DIALECTS[dialects[0]].freeFormJson);
  const { toolChoice, tools } = conversation;
  const named = typeof toolChoice === 'object' ? toolChoice.name : undefined;
  if (
    conversation.forcesTool &&
    !conversation.search?.isForced &&
    !tools.some(({ name }) => name === (named ?? name))
  ) {
    throw unsupportedByTarget('a "tool_choice" that forces a tool which is hosted or not offered', 'tool_choice');
  }
  placeCacheMarkers(conversation, rules.promptCache);
  if (conversation.forcesTool && !canForceTools(rules)) askForToolCall(conversation);
  return outputTool;
}

function plan(
  { stream, estimatedInputTokens }: Translatable,
  { conversation, encoder }: ReadRequest,
  history: CallHistory,
  destination: Destination,
  context: AttemptContext,
): DialectPlan {
  const [route] = destination.dialects;
  const provider = PROVIDER_DIALECTS[route];
  const outputTool = adaptToModel(conversation, destination);
  const written = provider.write(conversation, destination, stream);
  removeRefusedFields(written, destination.rules.droppedFields, conversation.dropped);
  const body = writeJsonBytes(written);
  const { betas } = conversation;
  const facts = {
    route,
    encoder,
    model: destination.model,
    tools: conversation.toolNames.originals,
    issuer: destination.id,
    outputTool,
    stop: conversation.gatewayStop,
    showsSearch: conversation.search !== undefined,
    stream,
    estimatedInputTokens,
    history,
  };
  return {
    route,
    body,
    headers: betas.length > 0 ? new Map([['anthropic-beta', [...new Set(betas)].join()]]) : undefined,
    rewritten: true,
    dropped: conversation.dropped.header,
    framing: provider.framing,
    ...readerFor({ type: 'translated', ...facts }, context),
  };
}
