import { respond, respondWithCount } from '../respond';
import type { Handler } from '../call';
import type { JsonObject } from '../json-fields';
import type { IncomingRequest } from '../incoming-request';
import { toPlan, withObjectArguments } from '../plan';
import { invalid } from '../api-error';
import type { Route } from '../route';
import { ANTHROPIC, ANTHROPIC_ON_VERTEX } from './dialect';
import { betasInHeader, readAnthropic } from './reader';
import { AnthropicWriter } from './writer';

const VERTEX_VERSION = 'vertex-2023-10-16';
const VERTEX_COUNT = /\/models\/count-tokens:rawPredict$/;
const VERTEX_MESSAGES = /\/publishers\/anthropic\/models\/([^/]+):(?:rawPredict|streamRawPredict)$/;

/** Applies one host's own checks, and returns the body in Anthropic's direct format, including the model. */
type HostAdapter = (incoming: IncomingRequest) => JsonObject;

const direct: HostAdapter = ({ headers, body }) => {
  const version = headers['anthropic-version'];
  if (version === undefined) throw invalid('anthropic-version: header is required');
  if (!/^\d{4}-\d\d-\d\d$/.test(String(version)))
    throw invalid(`anthropic-version: "${String(version)}" is not a valid version`);
  return body;
};

/** Checks what Vertex's two routes share. `isRefused` says which betas the route refuses. */
function vertexBody(incoming: IncomingRequest, isRefused: (beta: string) => boolean): JsonObject {
  const refused = betasInHeader(incoming).filter(isRefused);
  if (refused.length > 0) {
    throw invalid(
      `Unexpected value(s) \`${refused.join('`, `')}\` for the \`anthropic-beta\` header. Please consult our documentation at platform.claude.com/docs or try again without the header.`,
    );
  }
  const { anthropic_version: version = VERTEX_VERSION, ...rest } = incoming.body;
  if (version !== VERTEX_VERSION) throw invalid(`anthropic_version: Input should be '${VERTEX_VERSION}'`);
  return rest;
}

const vertexCount: HostAdapter = (incoming) =>
  vertexBody(incoming, (beta) => /^(?:redact-thinking|tool-search-tool|web-search)-/.test(beta));

const vertex: HostAdapter = (incoming) => {
  if (incoming.body.anthropic_version === undefined) throw invalid('anthropic_version: Field required');
  if (incoming.body.model !== undefined) throw invalid('model: Extra inputs are not permitted');
  return {
    ...vertexBody(incoming, (beta) => beta.startsWith('redact-thinking-')),
    model: incoming.pathParam(VERTEX_MESSAGES),
  };
};

function messages(host: HostAdapter): Handler {
  return (call, incoming) => {
    const plan = withObjectArguments(toPlan(readAnthropic(incoming, host(incoming), 'generate'), incoming));
    return respond(call, plan, new AnthropicWriter(plan, incoming));
  };
}

function count(host: HostAdapter): Handler {
  return (call, incoming) =>
    respondWithCount(call, incoming, readAnthropic(incoming, host(incoming), 'count'), (input_tokens) => ({
      input_tokens,
    }));
}

export const ANTHROPIC_ROUTES: readonly Route[] = [
  { path: /\/v1\/messages$/, dialect: ANTHROPIC, handler: messages(direct) },
  { path: /\/v1\/messages\/count_tokens$/, dialect: ANTHROPIC, handler: count(direct) },
  { path: VERTEX_COUNT, dialect: ANTHROPIC_ON_VERTEX, handler: count(vertexCount) },
  { path: VERTEX_MESSAGES, dialect: ANTHROPIC_ON_VERTEX, handler: messages(vertex) },
];
