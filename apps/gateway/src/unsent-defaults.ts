import type { TargetConfig } from '@sluice/catalog';
import { ByteList, GatewayError } from '@sluice/core';
import { CLIENT_DIALECTS, type AttemptContext, type Destination } from '@sluice/dialects';

const MESSAGES = [{ role: 'user', content: 'Hello' }];

const SAMPLES = [
  { dialect: 'chat', scan: CLIENT_DIALECTS.chat.scanRequest, body: { messages: MESSAGES } },
  { dialect: 'responses', scan: CLIENT_DIALECTS.responses.scanRequest, body: { input: MESSAGES } },
  { dialect: 'messages', scan: CLIENT_DIALECTS.messages.scanRequest, body: { messages: MESSAGES } },
] as const;

/** The only fields of the context that are read when the first request of a conversation is planned. */
const CONTEXT = { request: { id: 'sample', time: 0 }, clientHeaders: {} } as AttemptContext;

/**
 * Translates sample requests with a target's defaults, and returns a sentence for each default that would not reach the
 * provider.
 */
export function unsentDefaults({ edits }: TargetConfig, destination: Destination): string[] {
  const lost = new Set<string>();
  const refusals = new Set<string>();
  for (const { dialect, scan, body } of SAMPLES) {
    const defaults = [...(edits?.get(dialect)?.defaults ?? [])];
    if (defaults.length === 0 || destination.dialects.includes(dialect)) continue;
    const fields = Object.fromEntries(defaults.map(([name, json]): [string, unknown] => [name, JSON.parse(json)]));
    try {
      const text = JSON.stringify({ model: 'sample', ...body, ...fields });
      const plan = scan(ByteList.of(Buffer.from(text))).plan(destination, CONTEXT);
      const dropped = plan instanceof Promise ? [] : (plan.dropped?.split(', ') ?? []);
      for (const name of dropped) if (Object.hasOwn(fields, name)) lost.add(name);
    } catch (error) {
      if (!(error instanceof GatewayError)) throw error;
      refusals.add(`${dialect} requests that use it are refused. ${error.message}`);
    }
  }
  return [...[...lost].map((name) => `translation leaves out or changes ${name}.`), ...refusals];
}
