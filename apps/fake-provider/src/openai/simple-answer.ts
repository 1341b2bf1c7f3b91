import { SSE } from '../answer';
import type { Call } from '../call';
import type { Incoming } from '../incoming';
import { scriptIn } from '../script';

/** An answer that is whole, or a list of pieces that are streamed. */
export type Simple = { readonly tokens?: readonly [input: number, output: number] } & (
  | { readonly json: object }
  | { readonly events: readonly (object | string)[] }
  | { readonly contentType: string; readonly pieces: readonly (Buffer | string)[] }
);

/** Sends it as the script in `text` says. A fault comes after that many pieces. */
export function answerSimply(call: Call, incoming: Incoming, text: string, answer: Simple): Promise<void> | void {
  const script = incoming.script(scriptIn(text));
  const [input, output] = answer.tokens ?? [0, 0];
  return call.after(script.latency, script, async () => {
    if ('json' in answer) return call.sendWhole(JSON.stringify(answer.json), script, input, output);
    const pieces = 'events' in answer ? answer.events.map(printEvent) : answer.pieces;
    const fault = (['cut', 'stall'] as const).find((name) => script[name] !== undefined);
    await call.startStream('events' in answer ? SSE : answer.contentType, '');
    for (const piece of pieces.slice(0, fault && script[fault])) {
      await call.write(piece);
      if (script.pace > 0) await call.sleep(script.pace);
    }
    if (fault === undefined) call.endStream('', input, output);
    else call.breakOff(fault);
  });
}

function printEvent(event: object | string): string {
  return `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`;
}
