import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import { generateText, jsonSchema, stepCountIs, streamText, tool } from 'ai';
import { TOOLS } from '../support/clients';
import { Fleet } from '../support/fleet';
import { MASTER_KEY } from '../support/gateway';

let fleet: Fleet;
beforeAll(async () => (fleet = await Fleet.start()));
(globalThis as any).AI_SDK_LOG_WARNINGS = false;

const settings = () => ({ baseURL: `${fleet.gateway.url}/v1`, apiKey: MASTER_KEY });
const MODELS = {
  // With its defaults, this one refers to earlier items by id.
  responses: (name: string) => createOpenAI(settings())(name),
  chat: (name: string) => createOpenAI(settings()).chat(name),
  messages: (name: string) => createAnthropic(settings())(name),
};

describe.each(Object.entries(MODELS))('the Vercel AI SDK, speaking %s,', (_dialect, model) => {
  const options = (kind: string, script: string) => ({
    model: model(kind),
    prompt: `[fake: ${script}]`,
    maxRetries: 0,
    maxOutputTokens: 4096,
    stopWhen: stepCountIs(3),
    providerOptions: {
      openai: { reasoningEffort: 'low', forceReasoning: true },
      anthropic: { thinking: { type: 'enabled', budgetTokens: 1024 } },
    },
    tools: {
      weather: tool({ inputSchema: jsonSchema<any>(TOOLS.weather as any), execute: ({ city }) => `sun in ${city}` }),
      clock: tool({ inputSchema: jsonSchema<any>(TOOLS.clock as any), execute: () => 'noon' }),
    },
  });

  test.each(['anthropic', 'chat', 'gemini', 'bedrock'])(
    'finishes a tool loop with reasoning against %s',
    async (kind) => {
      const whole = await generateText(options(kind, 'calls=2 say=2'));
      expect([whole.text, whole.steps.length, whole.finishReason]).toEqual(['Results: sun in fake | noon', 2, 'stop']);
      const errors: unknown[] = [];
      const streamed = streamText({
        ...options(kind, 'calls=2 say=3'),
        onError: ({ error }) => void errors.push(error),
      });
      expect([await streamed.text, errors]).toEqual([whole.text, []]);
      expect((await streamed.totalUsage).outputTokens).toBeGreaterThan(10);
      expect(fleet.last.raw.includes('ignature"')).toBe(kind !== 'chat');
    },
  );

  test('sees a failure amid a stream', async () => {
    const errors: any[] = [];
    await streamText({
      ...options('gemini', 'error=5'),
      onError: ({ error }) => void errors.push(error),
    }).consumeStream();
    expect(JSON.stringify(errors[0].message ?? errors[0])).toContain('The script asked for an error');
  });
});
