import { claudeValidationError, isThinking } from '../claude';
import { isClaude } from '../claude-models';
import {
  isOutOfRange,
  objectAt,
  objectsAt,
  optionsAt,
  tryParseJson,
  stringAt,
  stringsAt,
  positiveInteger,
  type JsonObject,
} from '../json-fields';
import type { IncomingRequest } from '../incoming-request';
import { AUTO, hasPart, type Prompt, type Tool, type ToolChoice } from '../prompt';
import { invalid } from '../api-error';
import { repeatedName } from '../tool-calls';
import { MessagesReader } from './messages';
import { checkConverseModel } from './model-checks';
import { checkKeys, identifier, modelError, violation } from './validation';

const FIELDS = [
  ...['messages', 'system', 'inferenceConfig', 'toolConfig', 'additionalModelRequestFields', 'outputConfig'],
  ...['guardrailConfig', 'promptVariables', 'additionalModelResponseFieldPaths', 'requestMetadata'],
  ...['performanceConfig', 'serviceTier', 'projectIdentifier'],
];

const CLAUDE_DEFAULT_MAX_TOKENS = 4096;

export function modelInPath(incoming: IncomingRequest): string {
  return incoming.pathParam(/\/model\/([^/]+)\/[\w-]+$/);
}

export function readConverse(incoming: IncomingRequest, request: JsonObject, stream: boolean): Prompt {
  checkKeys(request, FIELDS);
  const config = optionsAt(request.inferenceConfig, 'inferenceConfig');
  checkKeys(config, ['maxTokens', 'temperature', 'topP', 'stopSequences']);
  for (const name of ['temperature', 'topP']) {
    if (isOutOfRange(config[name], 0, 1)) throw violation(`inferenceConfig.${name}`, 'have value from 0 to 1');
  }
  const additional = optionsAt(request.additionalModelRequestFields, 'additionalModelRequestFields');
  const toolConfig = optionsAt(request.toolConfig, 'toolConfig');
  const toolDefinitions = objectsAt(toolConfig.tools, 'toolConfig.tools');
  if (request.toolConfig != null && toolDefinitions.length === 0) {
    throw violation('toolConfig.tools', 'have length greater than or equal to 1');
  }
  const messages = new MessagesReader(incoming.signer);
  const model = modelInPath(incoming);
  const prompt: Prompt = {
    model,
    stream,
    turns: messages.read(request),
    tools: toolDefinitions.flatMap(readTool),
    choice: readChoice(toolConfig.toolChoice),
    parallel: true,
    reasoning: isThinking(additional.thinking),
    schema: readSchema(optionsAt(request.outputConfig, 'outputConfig').textFormat),
    maxTokens: positiveInteger(config, 'maxTokens', 1e9) ?? (isClaude(model) ? CLAUDE_DEFAULT_MAX_TOKENS : undefined),
    stops: stringsAt(config.stopSequences, 'inferenceConfig.stopSequences'),
    choiceCount: 1,
  };
  if (request.toolConfig == null && prompt.turns.some((turn) => hasPart(turn, 'call'))) {
    throw invalid('The toolConfig field must be defined when using toolUse and toolResult content blocks.');
  }
  const repeated = repeatedName(prompt.tools);
  if (repeated !== undefined) throw invalid(`The tool ${repeated} is already defined at toolConfig.tools.`);
  checkConverseModel(prompt, additional, toolDefinitions);
  const problem = claudeValidationError(prompt, {
    thinking: additional.thinking,
    temperature: config.temperature,
    topP: config.topP,
    topK: additional.top_k,
    betas: stringsAt(additional.anthropic_beta, 'anthropic_beta'),
    cacheMarkers: messages.cacheMarkers + toolDefinitions.filter((tool) => tool.cachePoint != null).length,
  });
  if (problem !== undefined) throw modelError(problem);
  return prompt;
}

function readTool(tool: JsonObject, i: number): Tool[] {
  if (tool.cachePoint != null || tool.systemTool != null) return [];
  const path = `toolConfig.tools.${i}.toolSpec`;
  const { name, description, inputSchema } = objectAt(tool.toolSpec, path);
  if (description === '') throw violation(`${path}.description`, 'have length greater than or equal to 1');
  const schema = objectAt(objectAt(inputSchema, `${path}.inputSchema`).json, `${path}.inputSchema.json`);
  if (schema.type !== 'object') throw invalid(`The value at ${path}.inputSchema.json.type must be one of: object.`);
  return [{ name: identifier(name, `${path}.name`), schema }];
}

function readChoice(choice: unknown): ToolChoice {
  if (choice == null) return AUTO;
  const path = 'toolConfig.toolChoice';
  const { auto, any, tool } = objectAt(choice, path);
  if (auto != null) return AUTO;
  if (any != null) return { mode: 'forced' };
  if (tool != null) return { mode: 'forced', names: [stringAt(objectAt(tool, path).name, `${path}.tool.name`)] };
  throw invalid(`ToolChoice object at ${path} must set one of the following keys: auto, any, tool.`);
}

/** Reads the output format's JSON schema, which Bedrock takes as a JSON string. */
function readSchema(format: unknown): unknown {
  if (format == null) return undefined;
  const path = 'outputConfig.textFormat.structure.jsonSchema';
  const { jsonSchema } = objectAt(objectAt(format, 'outputConfig.textFormat').structure, path);
  return objectAt(tryParseJson(stringAt(objectAt(jsonSchema, path).schema, `${path}.schema`)), `${path}.schema`);
}
