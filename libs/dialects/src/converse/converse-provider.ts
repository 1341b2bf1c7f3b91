import type { Destination } from '../destination';
import { claudeSettings } from '../messages/claude-settings';
import { FILLER, alternate, arrange } from '../neutral/arrange';
import type { ProviderDialect } from '../neutral/codecs';
import type { Conversation, OutputFormat, Sampling, Turn } from '../neutral/conversation';
import { forConstrainedDecoding } from '../neutral/claude-schema';
import { takeEffort, takeMaxTokens, takeOpenaiFields, takeSampling, takeStop } from '../neutral/settings';
import { BlockWriter, cachePoint } from './block-writer';
import { ConverseDecoder } from './converse-decoder';
import { toolSpec } from './converse-schema';

export const converseProvider: ProviderDialect = {
  objectArguments: true,
  freeFormJson: false,
  write,
  decoder: (reply) => new ConverseDecoder(reply),
  framing: 'aws',
  tokenCounter: {
    route: 'count-converse',
    write: ({ messages, system, toolConfig }) => ({ input: { converse: { messages, system, toolConfig } } }),
    countField: 'inputTokens',
  },
  enforces: (field) => field === 'guardrailConfig',
};

interface Settings {
  readonly maxTokens: number | undefined;
  readonly sampling: Sampling;
  /** The settings for which Converse has no field, in the model's own format. */
  readonly additional: object;
}

function write(conversation: Conversation, destination: Destination): object {
  const { rules } = destination;
  const { system, turns } = arrange(conversation, destination);
  const { tools, toolChoice, format } = conversation;
  takeOpenaiFields(conversation, undefined);
  const { maxTokens, sampling, additional } = settingsFor(conversation, turns, destination);
  // Converse has no `tool_choice: none`, and rejects tool blocks when no tool is offered.
  const offersTools = tools.length > 0 && toolChoice !== 'none';
  const writer = new BlockWriter(offersTools, rules.family);
  const messages = alternate(
    turns,
    (turn) => writer.write(turn, turn === turns.at(-1)),
    { text: FILLER },
    rules.resultsAlone,
  );
  const systemBlocks = writer.write({ role: 'system', parts: [...system] }, false);
  return {
    system: systemBlocks.length > 0 ? systemBlocks : undefined,
    messages: messages.map(({ fromModel, blocks }) => ({ role: fromModel ? 'assistant' : 'user', content: blocks })),
    toolConfig: offersTools ? writeTools(conversation, destination) : undefined,
    inferenceConfig: {
      maxTokens,
      temperature: sampling.temperature,
      topP: sampling.top_p,
      stopSequences: takeStop(conversation, rules, 2500),
    },
    additionalModelResponseFieldPaths:
      rules.family === 'claude' && conversation.stop.length > 0 ? ['/stop_sequence'] : undefined,
    outputConfig: format && writeFormat(format, conversation),
    additionalModelRequestFields: Object.values(additional).some((value) => value !== undefined)
      ? additional
      : undefined,
  };
}

function settingsFor(conversation: Conversation, turns: readonly Turn[], { rules }: Destination): Settings {
  if (rules.family !== 'claude') {
    const effort = takeEffort(conversation, rules);
    return {
      maxTokens: takeMaxTokens(conversation, rules),
      sampling: takeSampling(conversation, rules, ['temperature', 'top_p'], 1),
      additional:
        rules.effortField === 'reasoning' ? { reasoning: effort && { effort } } : { reasoning_effort: effort },
    };
  }
  const { maxTokens, sampling, thinking, effort, betas } = claudeSettings(conversation, turns, rules);
  return {
    // Without a cap, Bedrock would stop Claude at 4,096 tokens.
    maxTokens,
    sampling,
    additional: {
      thinking,
      output_config: effort && { effort },
      top_k: sampling.top_k,
      anthropic_beta: betas.length > 0 ? betas : undefined,
    },
  };
}

function writeTools({ tools, toolChoice, parallelCalls, dropped }: Conversation, { rules }: Destination): object {
  if (!parallelCalls) dropped.add('parallel_tool_calls');
  const specs = tools.flatMap((tool) => [
    { toolSpec: toolSpec(tool, rules, dropped) },
    ...cachePoint(rules.family === 'claude' ? tool.cache : undefined),
  ]);
  const forced =
    typeof toolChoice === 'object' ? { tool: toolChoice } : toolChoice === 'required' ? { any: {} } : undefined;
  return { tools: specs, toolChoice: forced };
}

function writeFormat({ schema, name = 'answer', description }: OutputFormat, { dropped }: Conversation): object {
  const jsonSchema = { name, description, schema: schema && forConstrainedDecoding(schema, dropped).text };
  return { textFormat: { type: 'json_schema', structure: { jsonSchema } } };
}
