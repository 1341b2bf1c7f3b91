import { isOutOfRange, stringAt, stringsAt, positiveInteger, type JsonObject } from '../json-fields';
import type { IncomingRequest } from '../incoming-request';
import { ANY_JSON, AUTO, type Prompt, type Tool, type ToolChoice } from '../prompt';
import { invalid } from '../api-error';
import { findSchema } from '../schema';
import { repeatedName } from '../tool-calls';
import { ContentsReader } from './contents';
import { message, messages, modelInPath, unknownName } from './proto';
import { checkCallsAreSigned } from './signatures';

const FIELDS = [
  ...['contents', 'systemInstruction', 'generationConfig', 'tools', 'toolConfig', 'safetySettings', 'cachedContent'],
  ...['model', 'labels', 'serviceTier', 'store', 'continuationToken', 'modelArmorConfig', 'outputConfig'],
];

/** JSON Schema keywords that Gemini's older, OpenAPI-style schema fields reject. */
const NOT_OPENAPI = ['$schema', '$ref', 'additionalProperties', 'const', 'oneOf'];

export function readGemini(incoming: IncomingRequest, body: unknown, stream: boolean): Prompt {
  const request = message(body, '', FIELDS);
  const config = message(request.generationConfig, 'generation_config');
  if (isOutOfRange(config.temperature, 0, 2)) {
    throw invalid(
      '* GenerateContentRequest.generation_config.temperature: temperature must be in the range [0.0, 2.0].',
    );
  }
  const model = modelInPath(incoming);
  const toolDefinitions = messages(request.tools, 'tools');
  const prompt: Prompt = {
    model,
    stream,
    turns: new ContentsReader(incoming.signer).read(request),
    tools: toolDefinitions.flatMap(readTools),
    canSearch: toolDefinitions.some(({ googleSearch }) => googleSearch != null),
    choice: readChoice(request.toolConfig),
    parallel: true,
    reasoning: isThinking(config.thinkingConfig, model),
    schema: readSchema(config),
    maxTokens: positiveInteger(config, 'maxOutputTokens', 1e9),
    stops: stringsAt(config.stopSequences, 'generation_config.stop_sequences', 5),
    choiceCount: positiveInteger(config, 'candidateCount', 8) ?? 1,
  };
  const repeated = repeatedName(prompt.tools);
  if (repeated !== undefined) throw invalid(`Duplicate function declaration found: ${repeated}`);
  if (prompt.canSearch === true && prompt.tools.length > 0 && /^gemini-[12]/.test(model)) {
    throw invalid('Tool use with function calling is unsupported');
  }
  if (prompt.canSearch === true && prompt.tools.length > 0 && !showsServerCalls(request)) {
    throw invalid(
      'Please enable tool_config.include_server_side_tool_invocations to use Built-in tools with Function calling.',
    );
  }
  checkCallsAreSigned(prompt);
  return prompt;
}

/** Returns true if the request asks for the parts that record the provider's own tool calls. */
export function showsServerCalls({ toolConfig }: JsonObject): boolean {
  return toolConfig != null && message(toolConfig, 'tool_config').includeServerSideToolInvocations === true;
}

/** Matches the models whose lowest thinking level is `low`. */
const WITHOUT_MINIMAL = /^gemini-(?:3(?:\.\d+)?-pro|3\.[7-9]-flash(?!-lite)|flash-latest|[4-9](?![^-]*-flash-lite))/;

function isThinking(config: unknown, model: string): boolean {
  if (config == null) return false;
  const { thinkingBudget, thinkingLevel } = message(config, 'generation_config.thinking_config');
  if (thinkingBudget != null && thinkingLevel != null) {
    throw invalid('You can only set only one of thinking budget and thinking level.');
  }
  const level = stringAt(thinkingLevel ?? '', 'generation_config.thinking_config.thinking_level').toUpperCase();
  if (level === 'MINIMAL' ? WITHOUT_MINIMAL.test(model) : level === 'MEDIUM' && model.startsWith('gemini-3-pro')) {
    throw invalid(`Thinking level ${level} is not supported for this model. Please retry with other thinking level.`);
  }
  return thinkingBudget !== 0;
}

function readSchema({ responseMimeType, responseJsonSchema, responseSchema }: JsonObject): unknown {
  const schema = responseJsonSchema ?? openApi(responseSchema, 'generation_config.response_schema');
  if (responseMimeType === 'application/json') return schema ?? ANY_JSON;
  if (schema == null) return undefined;
  throw invalid("A response schema needs the response mime type 'application/json'.");
}

function readTools({ functionDeclarations }: JsonObject, at: number): Tool[] {
  const path = `tools[${at}].function_declarations`;
  return messages(functionDeclarations, path).map((declaration, i) => {
    const name = stringAt(declaration.name, `${path}[${i}].name`);
    if (!/^[a-zA-Z_][\w.:-]{0,63}$/.test(name)) {
      throw invalid(
        `* GenerateContentRequest.${path}[${i}].name: Invalid function name. Must start with a letter or an underscore. Must be alphanumeric, underscores, dots, colons or dashes, with a maximum length of 64.`,
      );
    }
    const schema = declaration.parametersJsonSchema ?? openApi(declaration.parameters, `${path}[${i}].parameters`);
    return { name, schema };
  });
}

function openApi(schema: unknown, path: string): unknown {
  if (schema == null) return undefined;
  const name = NOT_OPENAPI.find((word) => findSchema(schema, (inner) => word in inner) !== undefined);
  if (name !== undefined) throw unknownName(name, path);
  if (findSchema(schema, ({ type }) => Array.isArray(type)) !== undefined) throw unknownName('type', path);
  return schema;
}

function readChoice(toolConfig: unknown): ToolChoice {
  if (toolConfig == null) return AUTO;
  const path = 'tool_config.function_calling_config';
  const { functionCallingConfig } = message(toolConfig, 'tool_config');
  if (functionCallingConfig == null) return AUTO;
  const config = message(functionCallingConfig, path);
  const allowed = stringsAt(config.allowedFunctionNames, `${path}.allowed_function_names`);
  const names = allowed.length > 0 ? allowed : undefined;
  switch (stringAt(config.mode ?? 'AUTO', `${path}.mode`).toUpperCase()) {
    case 'ANY':
      return { mode: 'forced', names };
    case 'NONE':
      return { mode: 'none' };
    case 'AUTO':
    case 'VALIDATED':
    case 'MODE_UNSPECIFIED':
      return { mode: 'auto', names };
    default:
      throw invalid(`Invalid value at '${path}.mode'`);
  }
}
