import { respond, respondWithCount } from '../respond';
import type { Handler } from '../call';
import { isClaude } from '../claude-models';
import type { IncomingRequest } from '../incoming-request';
import type { Prompt } from '../prompt';
import { objectAt, stringAt, tryParseJson } from '../json-fields';
import { toPlan, withObjectArguments } from '../plan';
import type { Route } from '../route';
import { BEDROCK } from './dialect';
import { invoke } from './embeddings';
import { invokeMessages, readInvokeBody } from './invoke-messages';
import { modelInPath, readConverse } from './reader';
import { checkKeys } from './validation';
import { BedrockWriter } from './writer';

function converse(stream: boolean): Handler {
  return (call, incoming) => {
    const plan = withObjectArguments(toPlan(readConverse(incoming, incoming.body, stream), incoming));
    return respond(call, plan, new BedrockWriter(plan, incoming));
  };
}

function readCountInput(incoming: IncomingRequest): Prompt {
  checkKeys(incoming.body, ['input']);
  const input = objectAt(incoming.body.input, 'input');
  if (input.invokeModel != null) {
    const path = 'input.invokeModel.body';
    const body = Buffer.from(stringAt(objectAt(input.invokeModel, 'input.invokeModel').body, path), 'base64');
    return readInvokeBody(incoming, objectAt(tryParseJson(body.toString()), path), false);
  }
  const request = objectAt(input.converse, 'input.converse');
  checkKeys(request, ['messages', 'system', 'toolConfig', 'additionalModelRequestFields']);
  // Nothing is generated, so the default token cap must not limit a thinking budget.
  return readConverse(incoming, { ...request, inferenceConfig: { maxTokens: 1e9 } }, false);
}

const count: Handler = (call, incoming) =>
  respondWithCount(call, incoming, readCountInput(incoming), (inputTokens) => ({ inputTokens }));

const invokeModel: Handler = (call, incoming) =>
  (isClaude(modelInPath(incoming)) || 'messages' in incoming.body ? invokeMessages(false) : invoke)(call, incoming);

export const BEDROCK_ROUTES: readonly Route[] = [
  { path: /\/model\/[^/]+\/converse$/, dialect: BEDROCK, handler: converse(false) },
  { path: /\/model\/[^/]+\/converse-stream$/, dialect: BEDROCK, handler: converse(true) },
  { path: /\/model\/[^/]+\/count-tokens$/, dialect: BEDROCK, handler: count },
  { path: /\/model\/[^/]+\/invoke$/, dialect: BEDROCK, handler: invokeModel },
  { path: /\/model\/[^/]+\/invoke-with-response-stream$/, dialect: BEDROCK, handler: invokeMessages(true) },
];
