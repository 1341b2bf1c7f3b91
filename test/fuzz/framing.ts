import assert from 'node:assert/strict';
import type { EventStreamFramer, SseEvent, SseFramer } from '@sluice/streaming';
import { refusal } from './outcomes';
import { split } from './input';

type Kind = typeof SseFramer | typeof EventStreamFramer;

export function frame(Framer: Kind, pieces: Buffer[], limit: number) {
  const events: SseEvent[] = [];
  const strays: [number, string][] = [];
  const framer = new Framer(limit, {
    event: (event) => events.push(event),
    stray: (text) => strays.push([events.length, text]),
  });
  try {
    for (const piece of pieces) framer.push(piece);
    framer.flush();
    return { events, strays, failure: undefined };
  } catch (error) {
    return { events, strays, failure: refusal(error).message };
  }
}

/** Frames the bytes at once, in pieces and one by one. All three must agree. */
export function frameEveryWay(Framer: Kind, bytes: Buffer, limit: number) {
  const whole = frame(Framer, [bytes], limit);
  const singles = Array.from(bytes, (_, i) => bytes.subarray(i, i + 1));
  for (const pieces of [split(bytes), singles]) assert.deepEqual(frame(Framer, pieces, limit), whole);
  return whole;
}
