import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Stack } from './stack';

const HOUR = 3_600_000;

/** Repeats the calls that have been made over the month before, through the journal, so that the charts have a past. */
export async function addHistory(stack: Stack) {
  const calls = (await stack.stopGateway()).filter(({ endpoint }) => endpoint === 'chat');
  const [good, bad] = [
    calls.filter(({ outcome }) => outcome === 'ok'),
    calls.filter(({ outcome }) => outcome !== 'ok'),
  ];
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const end = Date.parse(calls[0].time);
  const lines: string[] = [];
  for (let start = end - 30 * 24 * HOUR; start < end; start += HOUR) {
    const date = new Date(start);
    const busy = (1.25 - Math.cos(((date.getUTCHours() - 2) / 12) * Math.PI)) * (date.getUTCDay() % 6 === 0 ? 0.5 : 1);
    const isTroubled = Math.round((end - start) / HOUR) % 97 === 8;
    for (let left = 90 * busy * (0.85 + 0.3 * random()); left > 0; left--) {
      const from = random() < (isTroubled ? 0.09 : 0.008) ? bad : good;
      const call = from[Math.floor(random() * from.length)];
      const time = Math.floor(start + random() * HOUR);
      const hex = time.toString(16).padStart(12, '0');
      const id = `${hex.slice(0, 8)}-${hex.slice(8)}-7${randomUUID().slice(15)}`;
      const slower = (isTroubled ? 1.6 : 1) * (1 + 0.4 * busy * random());
      const times = {
        duration_ms: call.duration_ms * slower,
        first_token_ms: call.first_token_ms && call.first_token_ms * slower,
      };
      const { attempts, ...rest } = call;
      lines.push(`${JSON.stringify({ ...rest, id, time: new Date(time).toISOString(), ...times, attempts })}\n`);
    }
  }
  for (let file = 1000; lines.length > 0; file++)
    writeFileSync(
      join(stack.folder, '.sluice/journal', `${`${file}`.padStart(12, '0')}.jsonl`),
      lines.splice(0, 1000).join(''),
    );
  await stack.startGateway();
}
