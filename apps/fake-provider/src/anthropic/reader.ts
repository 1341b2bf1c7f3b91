import { claudeValidationError, isThinking } from '../claude';
import {
  isOutOfRange,
  objectAt,
  objectsAt,
  optionsAt,
  stringAt,
  stringsAt,
  unknownField,
  positiveInteger,
  type JsonObject,
} from '../json-fields';
import type { IncomingRequest } from '../incoming-request';
import { AUTO, type Prompt, type ToolChoice } from '../prompt';
import { invalid } from '../api-error';
import { repeatedName } from '../tool-calls';
import { MessagesReader } from './messages';
import { isSearchTool, readTool } from './tools';

const COUNT_FIELDS = [
  ...['model', 'messages', 'system', 'tools', 'tool_choice', 'thinking', 'output_config', 'cache_control'],
  ...['speed', 'user_profile_id', 'workspace_id'],
];
const FIELDS = [
  ...COUNT_FIELDS,
  ...['max_tokens', 'stream', 'temperature', 'top_p', 'top_k', 'stop_sequences', 'metadata'],
  ...['service_tier', 'container', 'inference_geo', 'diagnostics'],
];

/** What depends on the host that serves Claude. `issuer` is the scope of the host's thinking signatures. */
export interface Host {
  readonly betas: readonly string[];
  readonly issuer: 'anthropic' | 'bedrock';
}

export function betasInHeader({ headers }: IncomingRequest): readonly string[] {
  return (
    headers['anthropic-beta']
      ?.toString()
      .split(',')
      .map((beta) => beta.trim()) ?? []
  );
}

/** Validates a Messages request and returns its prompt. `request` is the body in Anthropic's direct format. */
export function readAnthropic(
  incoming: IncomingRequest,
  request: JsonObject,
  purpose: 'generate' | 'count',
  { betas, issuer }: Host = { betas: betasInHeader(incoming), issuer: 'anthropic' },
): Prompt {
  const beta = betas.length > 0;
  const extra = beta ? undefined : unknownField(request, purpose === 'count' ? COUNT_FIELDS : FIELDS);
  if (extra !== undefined) throw invalid(`${extra}: Extra inputs are not permitted`);
  if (purpose === 'generate' && request.max_tokens == null) throw invalid('max_tokens: Field required');
  for (const name of ['temperature', 'top_p'])
    if (isOutOfRange(request[name], 0, 1)) throw invalid(`${name}: range: 0..1`);

  const messages = new MessagesReader(incoming.signer, beta, issuer);
  const toolDefinitions = objectsAt(request.tools, 'tools');
  const choice = optionsAt(request.tool_choice, 'tool_choice');
  const format = optionsAt(request.output_config, 'output_config').format ?? request.output_format;
  const prompt: Prompt = {
    model: stringAt(request.model, 'model'),
    stream: request.stream === true,
    turns: messages.read(request),
    tools: toolDefinitions.flatMap((tool, i) => readTool(tool, i, betas)),
    canSearch: toolDefinitions.some(isSearchTool),
    choice: request.tool_choice == null ? AUTO : readChoice(choice),
    parallel: choice.disable_parallel_tool_use !== true,
    reasoning: isThinking(request.thinking),
    schema: format == null ? undefined : objectAt(objectAt(format, 'format').schema, 'output_config.format.schema'),
    maxTokens: positiveInteger(request, 'max_tokens', 1e9),
    stops: stringsAt(request.stop_sequences, 'stop_sequences'),
    choiceCount: 1,
  };
  if (repeatedName(prompt.tools) !== undefined) throw invalid('tools: Tool names must be unique.');
  if (prompt.stops.some((stop) => stop.trim() === '')) {
    throw invalid('stop_sequences: each stop sequence must contain non-whitespace');
  }
  const problem = claudeValidationError(prompt, {
    thinking: request.thinking,
    temperature: request.temperature,
    topP: request.top_p,
    topK: request.top_k,
    betas,
    cacheMarkers:
      messages.cacheMarkers + [request, ...toolDefinitions].filter((part) => part.cache_control != null).length,
  });
  if (problem !== undefined) throw invalid(problem);
  return prompt;
}

function readChoice({ type, name }: JsonObject): ToolChoice {
  if (type === 'auto' || type === 'none') return { mode: type };
  if (type === 'any') return { mode: 'forced' };
  if (type === 'tool') return { mode: 'forced', names: [stringAt(name, 'tool_choice.tool.name')] };
  throw invalid("tool_choice.type: Input should be 'auto', 'any', 'tool' or 'none'");
}
