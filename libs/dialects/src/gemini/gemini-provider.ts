import type { Destination } from '../destination';
import type { JsonObject } from '../json/json-value';
import { googleModelName } from '../model-name';
import { FILLER, alternate, arrange } from '../neutral/arrange';
import type { ProviderDialect } from '../neutral/codecs';
import type { Conversation } from '../neutral/conversation';
import { withObjectRoot } from '../neutral/schema';
import {
  budgetOf,
  effortOf,
  takeEffort,
  takeMaxTokens,
  takeOpenaiFields,
  takeSampling,
  takeStop,
} from '../neutral/settings';
import { geminiSearchTool } from '../search/search-tools';
import { GeminiDecoder } from './gemini-decoder';
import { geminiSchema } from './gemini-schema';
import { PartWriter } from './part-writer';

export const geminiProvider: ProviderDialect = {
  objectArguments: true,
  freeFormJson: true,
  write,
  decoder: (reply, context) => new GeminiDecoder(reply, context),
  tokenCounter: { route: 'count-gemini', write: writeCount, countField: 'totalTokens' },
  enforces: (field, platform) => field === 'safetySettings' || (field === 'modelArmorConfig' && platform === 'vertex'),
};

/** Every Gemini 2.5 model accepts a thinking budget in this range. */
const MIN_BUDGET = 512;
const MAX_BUDGET = 24_576;

const MODES = { auto: 'AUTO', none: 'NONE', required: 'ANY' } as const;

function write(conversation: Conversation, destination: Destination): object {
  const { rules } = destination;
  const { system, turns } = arrange(conversation, destination);
  const { format } = conversation;
  takeOpenaiFields(conversation, undefined);
  const writer = new PartWriter(destination);
  const contents = alternate(turns, (turn) => writer.write(turn), { text: FILLER }, false).flatMap((message) =>
    writer.split(message),
  );
  // Gemini has fields for penalties, but its current models reject them.
  const known = ['temperature', 'top_p', 'top_k', 'seed'] as const;
  const sampling = takeSampling(conversation, rules, known);
  return {
    systemInstruction: system.length > 0 ? { parts: system.map(({ text }) => ({ text })) } : undefined,
    contents: contents.map(({ fromModel, blocks }) => ({ role: fromModel ? 'model' : 'user', parts: blocks })),
    ...writeTools(conversation),
    generationConfig: {
      maxOutputTokens: takeMaxTokens(conversation, rules),
      stopSequences: takeStop(conversation, rules, 5),
      temperature: sampling.temperature,
      topP: sampling.top_p,
      topK: sampling.top_k,
      seed: sampling.seed,

      responseMimeType: format && 'application/json',
      responseJsonSchema: format?.schema && geminiSchema(format.schema, 'output', conversation.dropped),
      thinkingConfig: writeThinking(conversation, destination),
    },
  };
}

function writeTools({ tools, toolChoice, parallelCalls, dropped, search }: Conversation): object | undefined {
  const searchTool = search && geminiSearchTool(search, dropped);
  if (tools.length === 0) return searchTool && { tools: [searchTool] };
  if (!parallelCalls) dropped.add('parallel_tool_calls');
  if (tools.some(({ strict }) => strict)) dropped.add('strict');
  const declarations = tools.map(({ name, description, schema }) => ({
    name,
    description,
    parametersJsonSchema: schema && geminiSchema(withObjectRoot(schema, dropped), 'tool', dropped),
  }));
  if (searchTool !== undefined) {
    // With this flag, Gemini's default mode is `VALIDATED`, and `AUTO` is refused.
    const toolConfig = { includeServerSideToolInvocations: true };
    return { tools: [{ functionDeclarations: declarations }, searchTool], toolConfig };
  }
  const calling =
    typeof toolChoice === 'object'
      ? { mode: 'ANY', allowedFunctionNames: [toolChoice.name] }
      : toolChoice && { mode: MODES[toolChoice] };
  return { tools: [{ functionDeclarations: declarations }], toolConfig: calling && { functionCallingConfig: calling } };
}

function writeThinking(conversation: Conversation, { rules }: Destination): object | undefined {
  const { thinking, thinks, showsReasoning, dropped } = conversation;
  const includeThoughts = thinks || showsReasoning || undefined;
  if (rules.reasoning === 'none') return void takeEffort(conversation, rules);
  if (thinking === undefined || (thinking.effort ?? thinking.budget) === undefined)
    return includeThoughts && { includeThoughts };
  if (rules.reasoning === 'effort')
    return { thinkingLevel: takeEffort(conversation, rules)?.toUpperCase(), includeThoughts };
  if (effortOf(thinking, rules) === 'none') return { thinkingBudget: 0 };
  if (!thinks) dropped.add('reasoning_effort');
  return { thinkingBudget: Math.min(Math.max(budgetOf(thinking), MIN_BUDGET), MAX_BUDGET), includeThoughts };
}

function writeCount({ contents, systemInstruction, tools }: JsonObject, { platform, model }: Destination): object {
  const prompt = { contents, systemInstruction, tools };
  return platform === 'vertex' ? prompt : { generateContentRequest: { model: googleModelName(model), ...prompt } };
}
