import type { Input } from '../json/json-input';
import { numberOf } from '../json/json-value';
import type { ClientCodec } from '../neutral/codecs';
import { Conversation, type OutputFormat } from '../neutral/conversation';
import { readWebSearch } from '../search/web-search';
import { readContents } from './read-contents';
import { readSchema } from './read-schema';

const KNOWN = new Set(['model', 'stream', 'contents', 'systemInstruction', 'generationConfig', 'tools', 'toolConfig']);
const KNOWN_CONFIG = new Set([
  ...['maxOutputTokens', 'candidateCount', 'stopSequences', 'temperature', 'topP', 'topK', 'seed', 'presencePenalty'],
  ...['frequencyPenalty', 'responseMimeType', 'responseSchema', 'responseJsonSchema', 'thinkingConfig'],
  'responseModalities',
]);
const KNOWN_TOOLS = new Set(['functionDeclarations', 'googleSearch']);
const KNOWN_DECLARATION = new Set(['name', 'description', 'parameters', 'parametersJsonSchema']);
const LEVELS = ['minimal', 'low', 'medium', 'high'] as const;

/** Reads a request that `normalizeRequest` has given its camel-case names. */
export const geminiClient: ClientCodec = (request) => {
  if (request.has('continuationToken')) throw request.untranslatable('continuationToken');
  const conversation = new Conversation();
  for (const tool of request.list('tools')) readTool(tool, conversation);
  readContents(request, conversation);
  const toolConfig = request.object('toolConfig');
  if (toolConfig !== undefined) readToolConfig(toolConfig, conversation);
  const config = request.object('generationConfig');
  if (config !== undefined) readConfig(config, conversation);
  conversation.dropped.addAll(request.others(KNOWN));
  return { conversation, encoder: { dialect: 'gemini', showsThoughts: conversation.showsReasoning } };
};

function readTool(tool: Input, conversation: Conversation): void {
  const [hosted] = tool.others(KNOWN_TOOLS);
  if (hosted !== undefined) throw tool.untranslatable(hosted.slice(0, 64));
  const search = tool.object('googleSearch');
  if (search !== undefined) {
    const [filter] = search.others(new Set(['excludeDomains']));
    if (filter !== undefined) throw search.untranslatable(filter.slice(0, 64));
    conversation.search = {
      ...readWebSearch(search, 'googleSearch'),
      blockedDomains: search.strings('excludeDomains'),
    };
  }
  for (const declaration of tool.list('functionDeclarations')) {
    conversation.offer({
      name: conversation.toolNames.portable({ name: declaration.requiredString('name') }),
      description: declaration.string('description'),
      schema: readSchema(declaration, 'parametersJsonSchema', 'parameters'),
    });
    conversation.dropped.addAll(declaration.others(KNOWN_DECLARATION).map((name) => `functionDeclarations.${name}`));
  }
}

function readToolConfig(toolConfig: Input, conversation: Conversation): void {
  conversation.dropped.addAll(toolConfig.others(new Set(['functionCallingConfig'])));
  const calling = toolConfig.object('functionCallingConfig');
  if (calling === undefined) return;
  conversation.dropped.addAll(calling.others(new Set(['mode', 'allowedFunctionNames'])));
  const mode = calling.string('mode')?.toUpperCase() ?? 'AUTO';
  if (!/^(?:AUTO|ANY|NONE|VALIDATED|MODE_UNSPECIFIED)$/.test(mode))
    throw calling.wrong('mode', 'one of AUTO, ANY, NONE, VALIDATED');
  const names = calling.strings('allowedFunctionNames').map((name) => conversation.toolNames.portable({ name }));
  if (mode === 'ANY' && names.length === 1) conversation.toolChoice = { name: names[0] as string };
  else {
    if (names.length > 0) conversation.allowOnly(names, true);
    conversation.toolChoice = mode === 'ANY' ? 'required' : mode === 'NONE' ? 'none' : undefined;
  }
}

function readConfig(config: Input, conversation: Conversation): void {
  if (numberOf(config.value.candidateCount) > 1) throw config.untranslatable('candidateCount');
  if (config.strings('responseModalities').some((modality) => modality.toUpperCase() !== 'TEXT'))
    throw config.untranslatable('responseModalities');
  conversation.maxTokens = numberOf(config.value.maxOutputTokens) || undefined;
  conversation.stop = config.strings('stopSequences').filter(Boolean);
  conversation.sampling = {
    temperature: config.number('temperature'),
    top_p: config.number('topP'),
    top_k: config.number('topK'),
    seed: config.number('seed'),
    presence_penalty: config.number('presencePenalty'),
    frequency_penalty: config.number('frequencyPenalty'),
  };
  conversation.format = readFormat(config);
  const thinking = config.object('thinkingConfig');
  if (thinking !== undefined) readThinking(thinking, conversation);
  conversation.dropped.addAll(config.others(KNOWN_CONFIG).map((name) => `generationConfig.${name}`));
}

function readFormat(config: Input): OutputFormat | undefined {
  if (config.has('responseFormat')) throw config.untranslatable('responseFormat');
  const schema = readSchema(config, 'responseJsonSchema', 'responseSchema');
  const type = config.string('responseMimeType') || 'text/plain';
  if (type === 'application/json') return { schema };
  if (type !== 'text/plain') throw config.untranslatable('responseMimeType');
  if (schema !== undefined) throw config.wrong('responseMimeType', '"application/json" beside a schema');
  return undefined;
}

/** A budget of -1 lets the model decide, and a budget of zero turns thinking off. */
function readThinking(thinking: Input, conversation: Conversation): void {
  const level = thinking.string('thinkingLevel')?.toLowerCase();
  const effort = LEVELS.find((known) => known === level);
  if (effort === undefined && level !== undefined && level !== 'thinking_level_unspecified')
    throw thinking.wrong('thinkingLevel', `one of ${LEVELS.join(', ')}`);
  const budget = thinking.number('thinkingBudget');
  const shows = thinking.boolean('includeThoughts') === true;
  if (budget === 0) conversation.thinking = { effort: 'none' };
  else if (shows || effort !== undefined || budget !== undefined)
    conversation.thinking = { effort, budget: budget === -1 ? undefined : thinking.count('thinkingBudget') };
  conversation.showsReasoning = shows && budget !== 0;
}
