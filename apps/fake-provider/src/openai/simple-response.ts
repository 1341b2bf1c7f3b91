import { SSE } from '../respond';
import type { Call } from '../call';
import type { IncomingRequest } from '../incoming-request';
import { scriptIn } from '../script';

/** A response that needs no plan: a JSON body, or a list of events or chunks to stream. */
export type SimpleResponse = { readonly tokens?: readonly [input: number, output: number] } & (
  | { readonly json: object }
  | { readonly events: readonly (object | string)[] }
  | { readonly contentType: string; readonly chunks: readonly (Buffer | string)[] }
);

/** Sends `response` according to the script in `text`. For a stream, `cut` and `stall` count chunks. */
export function sendSimpleResponse(
  call: Call,
  incoming: IncomingRequest,
  text: string,
  response: SimpleResponse,
): Promise<void> | void {
  const script = incoming.script(scriptIn(text));
  const [input, output] = response.tokens ?? [0, 0];
  return call.respondAfter(script.latency, script, async () => {
    if ('json' in response) return call.sendJson(JSON.stringify(response.json), script, input, output);
    const chunks = 'events' in response ? response.events.map(serializeEvent) : response.chunks;
    const fault = (['cut', 'stall'] as const).find((name) => script[name] !== undefined);
    await call.startStream('events' in response ? SSE : response.contentType, '');
    for (const chunk of chunks.slice(0, fault && script[fault])) {
      await call.write(chunk);
      if (script.pace > 0) await call.sleep(script.pace);
    }
    if (fault === undefined) call.endStream('', input, output);
    else call.interrupt(fault);
  });
}

function serializeEvent(event: object | string): string {
  return `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`;
}
