// Lists where the built-in model facts differ from the installed SDKs. Run a build first.
// An argument names another folder to read the packages from, in place of node_modules.
import console from 'node:console';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import process from 'node:process';
import { runInNewContext } from 'node:vm';

const require = createRequire(import.meta.url);
const { BUILT_IN_FACTS: facts } = require('../dist/libs/model-facts/src/index.js');
const packages = resolve(process.argv[2] ?? 'node_modules');

/** Each package's provider type, its declaration file, and the union type there that lists the model ids. */
const ID_LISTS = [
  ['openai', 'openai/resources/shared.d.ts', 'ChatModel'],
  ['anthropic', '@anthropic-ai/sdk/resources/messages/messages.d.ts', 'Model'],
  ['gemini', '@google/genai/dist/genai.d.ts', 'Model(?:_\\d)?'],
  ['openai', '@ai-sdk/openai/dist/index.d.ts', 'OpenAI(?:Chat|Responses)ModelId'],
  ['anthropic', '@ai-sdk/anthropic/dist/index.d.ts', 'Anthropic(?:Messages)?ModelId'],
  ['gemini', '@ai-sdk/google/dist/index.d.ts', 'Google(?:GenerativeAI)?ModelId', 'optional'],
  ['bedrock', '@ai-sdk/amazon-bedrock/dist/index.d.ts', '(?:Amazon)?BedrockChatModelId', 'optional'],
  ...['deepseek', 'groq', 'mistral', 'xai'].map((type) => [
    type,
    `@ai-sdk/${type}/dist/index.d.ts`,
    '\\w+(?:Chat|Responses)ModelId',
    'optional',
  ]),
];

const drift = new Set();

function read(file) {
  const path = join(packages, file);
  return existsSync(path) ? readFileSync(path, 'utf8') : '';
}

/** The packages do not export all of their capability functions, so the functions are taken from the built source. */
function functionIn(file, name, ...helpers) {
  const source = read(file);
  const texts = [name, ...helpers].map((one) => new RegExp(`^function ${one}\\(.*?^}`, 'ms').exec(source)?.[0]);
  if (texts[0] !== undefined) return runInNewContext(`${texts.join('\n')}\n${name}`);
  drift.add(`${file}: the function ${name} was not found, so its capabilities were not compared.`);
  return undefined;
}

const claude = functionIn('@ai-sdk/anthropic/dist/index.js', 'getModelCapabilities');
const gpt = functionIn(
  '@ai-sdk/openai/dist/index.js',
  'getOpenAILanguageModelCapabilities',
  'getOSeriesVersion',
  'getGptVersion',
);

/** Returns, for each fact that an SDK states, its name, the SDK's value and Sluice's value. */
function comparisons(host, id) {
  const rules = facts.rules(host, id);
  const not = (value) => (value === undefined ? undefined : !value);
  if (host === 'anthropic') {
    const theirs = claude?.(id);
    if (!theirs?.isKnownModel) return [];
    return [
      ['max_output_tokens', theirs.maxOutputTokens, rules.maxOutputTokens],
      ['native structured output', theirs.supportsStructuredOutput, rules.structuredOutput === 'native'],
      ['sampling', not(theirs.rejectsSamplingParameters), rules.sampling !== 'none'],
      ['forced_tools', not(theirs.rejectsForcedToolUse), rules.forcedTools],
      [
        'the effort none',
        not(theirs.rejectsThinkingDisabled),
        rules.reasoning !== 'effort' || rules.efforts.includes('none'),
      ],
    ];
  }
  const theirs = host === 'openai' ? gpt?.(id) : undefined;
  return [
    ['reasoning', theirs?.isReasoningModel, rules.reasoning !== 'none'],
    ['efforts', theirs?.supportedReasoningEfforts?.join(' '), rules.efforts.join(' ')],
  ];
}

for (const [host, file, type, optional] of ID_LISTS) {
  const source = read(file);
  const unions = [...source.matchAll(new RegExp(`type ${type} =([^;]*);`, 'g'))].map(([, union]) => union).join();
  const ids = [...unions.matchAll(/['"]([^'"]+)['"]/g)].map(([, id]) => id);
  if (ids.length === 0 && (source !== '' || !optional)) drift.add(`${file}: no model ids were found.`);
  for (const id of ids) {
    if (!facts.lists(id))
      drift.add(`${host} ${id}: ${facts.knows(id) ? "only its family's rows apply" : 'no row applies'}.`);
    for (const [fact, theirs, ours] of comparisons(host, id))
      if (theirs !== undefined && theirs !== ours)
        drift.add(`${host} ${id}: ${fact} is ${theirs} in the SDK, and ${ours} in the facts.`);
  }
}

console.log(drift.size === 0 ? 'The model facts agree with the installed SDKs.' : [...drift].sort().join('\n'));
process.exitCode = drift.size === 0 ? 0 : 1;
