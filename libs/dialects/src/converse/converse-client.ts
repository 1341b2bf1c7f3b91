import { EFFORTS } from '@sluice/core';
import type { Input } from '../json/json-input';
import { RawJson, writeJson } from '../json/raw-json';
import type { ClientCodec } from '../neutral/codecs';
import { Conversation, type OutputFormat } from '../neutral/conversation';
import { markLast, readMessage, readSystem } from './read-blocks';

const KNOWN = new Set([
  ...['model', 'stream', 'messages', 'system', 'inferenceConfig', 'toolConfig', 'outputConfig'],
  'additionalModelRequestFields',
]);
const KNOWN_CONFIG = new Set(['maxTokens', 'temperature', 'topP', 'stopSequences']);
const KNOWN_ADDITIONAL = new Set(['thinking', 'reasoning_config', 'reasoning_effort', 'top_k']);

export const converseClient: ClientCodec = (request) => {
  if (request.has('promptVariables')) throw request.untranslatable('promptVariables');
  const conversation = new Conversation();
  const { dropped } = conversation;
  const toolConfig = request.object('toolConfig');
  if (toolConfig !== undefined) readTools(toolConfig, conversation);
  readSystem(request.list('system'), conversation);
  for (const message of request.list('messages')) readMessage(message, conversation);
  const config = request.object('inferenceConfig');
  const additional = request.object('additionalModelRequestFields');
  const output = request.object('outputConfig');
  conversation.maxTokens = config?.count('maxTokens');
  conversation.stop = config?.strings('stopSequences').filter(Boolean) ?? [];
  conversation.sampling = {
    temperature: config?.number('temperature'),
    top_p: config?.number('topP'),
    top_k: additional?.number('top_k'),
  };
  const format = output?.object('textFormat');
  conversation.format = format && readFormat(format);
  readThinking(additional, output, conversation);
  dropped.addAll(request.others(KNOWN));
  dropped.addAll(config?.others(KNOWN_CONFIG).map((name) => `inferenceConfig.${name}`) ?? []);
  dropped.addAll(output?.others(new Set(['textFormat', 'effort'])).map((name) => `outputConfig.${name}`) ?? []);
  dropped.addAll(additional?.others(KNOWN_ADDITIONAL).map((name) => `additionalModelRequestFields.${name}`) ?? []);

  return { conversation, encoder: { dialect: 'converse', acceptsSignatures: conversation.acceptsSignatures } };
};

function readTools(config: Input, conversation: Conversation): void {
  const { toolNames } = conversation;
  for (const tool of config.list('tools')) {
    if (tool.has('systemTool')) throw tool.untranslatable('systemTool');
    if (markLast(tool, conversation.tools)) continue;
    const spec = tool.requiredObject('toolSpec');
    conversation.offer({
      name: toolNames.portable({ name: spec.requiredString('name') }),
      description: spec.string('description'),
      schema: new RawJson(writeJson(spec.requiredObject('inputSchema').requiredObject('json').value)),
      strict: spec.boolean('strict'),
    });
  }
  const choice = config.object('toolChoice');
  const name = choice?.object('tool')?.requiredString('name');
  if (name !== undefined) conversation.toolChoice = { name: toolNames.portable({ name }) };
  else if (choice?.has('any')) conversation.toolChoice = 'required';
}

function readFormat(format: Input): OutputFormat {
  const given = format.requiredObject('structure').requiredObject('jsonSchema');
  const schema = RawJson.ofObjectText(given.requiredString('schema'));
  if (schema === undefined) throw given.wrong('schema', 'a JSON object in a string');
  return { schema, name: given.string('name'), description: given.string('description') };
}

/** Converse has no field for thinking, so clients use Claude's or OpenAI's among the model's own fields. */
function readThinking(additional: Input | undefined, output: Input | undefined, conversation: Conversation): void {
  const thinking = additional?.object('thinking') ?? additional?.object('reasoning_config');
  const level = output?.oneOf('effort', EFFORTS) ?? additional?.oneOf('reasoning_effort', EFFORTS);
  const effort = thinking?.string('type') === 'disabled' ? 'none' : level;
  if (thinking === undefined && effort === undefined) return;
  conversation.thinking = { effort, budget: effort === 'none' ? undefined : thinking?.count('budget_tokens') };
  conversation.showsReasoning = effort !== 'none';
}
