import { respond, respondWithCount } from '../respond';
import type { Handler } from '../call';
import { objectAt } from '../json-fields';
import { toPlan, withObjectArguments } from '../plan';
import type { Route } from '../route';
import { BEDROCK } from './dialect';
import { invoke } from './embeddings';
import { readConverse } from './reader';
import { checkKeys } from './validation';
import { BedrockWriter } from './writer';

function converse(stream: boolean): Handler {
  return (call, incoming) => {
    const plan = withObjectArguments(toPlan(readConverse(incoming, incoming.body, stream), incoming));
    return respond(call, plan, new BedrockWriter(plan, incoming));
  };
}

const count: Handler = (call, incoming) => {
  checkKeys(incoming.body, ['input']);
  const request = objectAt(objectAt(incoming.body.input, 'input').converse, 'input.converse');
  checkKeys(request, ['messages', 'system', 'toolConfig', 'additionalModelRequestFields']);
  return respondWithCount(call, incoming, readConverse(incoming, request, false), (inputTokens) => ({ inputTokens }));
};

export const BEDROCK_ROUTES: readonly Route[] = [
  { path: /\/model\/[^/]+\/converse$/, dialect: BEDROCK, handler: converse(false) },
  { path: /\/model\/[^/]+\/converse-stream$/, dialect: BEDROCK, handler: converse(true) },
  { path: /\/model\/[^/]+\/count-tokens$/, dialect: BEDROCK, handler: count },
  { path: /\/model\/[^/]+\/invoke$/, dialect: BEDROCK, handler: invoke },
];
