// Runs two turns of a tool loop with OpenAI's Agents SDK, and prints their final outputs as JSON.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import process from 'node:process';
import { WebSocket } from 'ws';

const [folder, model, transport, sessionKind] = process.argv.slice(2);
const sdk = createRequire(join(folder, 'package.json'))('@openai/agents');

// Node 20 has no global WebSocket.
globalThis.WebSocket = WebSocket;
sdk.setTracingDisabled(true);
const modelProvider = new sdk.OpenAIProvider({ useResponsesWebSocket: transport === 'websocket' });
const runner = new sdk.Runner({ modelProvider });
const forecasts = ['Sunny', 'Rainy'];
const weather = sdk.tool({
  name: 'weather',
  description: 'Returns the weather in a city.',
  parameters: {
    type: 'object',
    properties: { city: { type: 'string' } },
    required: ['city'],
    additionalProperties: false,
  },
  execute: () => forecasts.shift(),
});
const modelSettings = { reasoning: { effort: 'low' } };
const agent = new sdk.Agent({ name: 'Forecaster', instructions: 'Be brief.', model, modelSettings, tools: [weather] });
const session =
  sessionKind === 'conversation'
    ? new sdk.OpenAIConversationsSession()
    : new sdk.OpenAIResponsesCompactionSession({
        model,
        compactionMode: sessionKind,
        shouldTriggerCompaction: () => true,
      });

const outputs = [];
for (const city of ['Paris', 'Rome'])
  outputs.push((await runner.run(agent, `${city}? [fake: tool=weather]`, { session })).finalOutput);
const items = (await session.getItems()).map(({ type }) => type);
await modelProvider.close();
process.stdout.write(JSON.stringify({ outputs, items }));
