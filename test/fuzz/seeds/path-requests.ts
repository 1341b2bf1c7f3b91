import { json } from '../input';

const schema = { type: 'OBJECT', properties: { a: { type: 'STRING', nullable: true, enum: ['x'] } }, required: ['a'] };
const turn = (role: string, ...parts: unknown[]) => ({ role, parts });
const message = (role: string, ...content: unknown[]) => ({ role, content });
const HI = turn('user', { text: 'Hi' });
const cachePoint = { type: 'default' };

const gemini = [
  {
    system_instruction: { parts: [{ text: 'S' }] },
    contents: [turn('user', { text: 'Hi' }, { inlineData: { mimeType: 'image/png', data: 'iVBORw0KGgo=' } })],
    generationConfig: { maxOutputTokens: 9, temperature: 1, topK: 2, stopSequences: ['x'], candidateCount: 1 },
    safetySettings: [{ category: 'HARM_CATEGORY_HARASSMENT', threshold: 'BLOCK_NONE' }],
  },
  {
    contents: [
      HI,
      turn(
        'model',
        { text: 'Hm', thought: true },
        { functionCall: { id: 'c', name: 'f', args: { a: 1 } }, thoughtSignature: 'c2ln' },
      ),
      turn('user', { functionResponse: { id: 'c', name: 'f', response: { output: 'ok' } } }),
    ],
    tools: [{ functionDeclarations: [{ name: 'f', description: 'd', parameters: schema }] }],
    toolConfig: { functionCallingConfig: { mode: 'ANY', allowedFunctionNames: ['f'] } },
    generationConfig: { thinkingConfig: { thinkingBudget: 2048, includeThoughts: true } },
  },
  { contents: [HI], generationConfig: { responseMimeType: 'application/json', responseSchema: schema } },
  { generateContentRequest: { model: 'models/m', contents: [HI] } },
  { content: HI, taskType: 'RETRIEVAL_QUERY', outputDimensionality: 8 },
  { requests: [{ model: 'models/m', content: HI, title: 't' }] },
];

const converse = [
  {
    system: [{ text: 'S' }, { cachePoint }],
    messages: [
      message(
        'user',
        { text: 'Hi' },
        { image: { format: 'png', source: { bytes: 'iVBORw0KGgo=' } } },
        { document: { format: 'txt', name: 'a', source: { bytes: 'SGk=' } } },
        { guardContent: { text: { text: 'G' } } },
      ),
    ],
    inferenceConfig: { maxTokens: 9, temperature: 1, topP: 0.5, stopSequences: ['x'] },
  },
  {
    messages: [
      message('user', { text: 'Hi' }),
      message(
        'assistant',
        { reasoningContent: { reasoningText: { text: 'Hm', signature: 'c2ln' } } },
        { toolUse: { toolUseId: 'c', name: 'f', input: { a: 1 } } },
      ),
      message('user', {
        toolResult: { toolUseId: 'c', status: 'error', content: [{ json: { a: 1 } }, { text: 't' }] },
      }),
    ],
    toolConfig: {
      tools: [{ toolSpec: { name: 'f', description: 'd', inputSchema: { json: { type: 'object' } } } }, { cachePoint }],
      toolChoice: { tool: { name: 'f' } },
    },
    additionalModelRequestFields: { thinking: { type: 'enabled', budget_tokens: 2048 }, top_k: 2 },
  },
];

export const PATH_REQUESTS = [...gemini, ...converse].map(json);
