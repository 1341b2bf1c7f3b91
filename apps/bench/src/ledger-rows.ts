import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DAY_MS, newRequestId } from '@sluice/core';

export const DAYS = 30;

const TEAMS = 40;
const KEYS_PER_TEAM = 10;
const MODELS = 5;
const TAGS = 8;
const LINES_PER_FILE = 1000;

/**
 * Writes `rows` requests, spread evenly over the days from `start`. Every key uses every model, and half of the
 * requests have a tag.
 */
export function writeJournal(folder: string, rows: number, start: number): void {
  let seed = 1;
  const below = (limit: number): number => (seed = (seed * 48_271) % 2_147_483_647) % limit;
  for (let first = 0; first < rows; first += LINES_PER_FILE) {
    let content = '{"sluice_journal":1}\n';
    for (let i = first; i < Math.min(first + LINES_PER_FILE, rows); i++) {
      const time = start + Math.floor((i / rows) * DAYS * DAY_MS);
      const [team, model, input, output] = [below(TEAMS), `model-${below(MODELS)}`, below(20_000), below(1000)];
      const line = {
        time: new Date(time),
        id: newRequestId(time),
        endpoint: 'chat',
        key_id: `key-${team}-${below(KEYS_PER_TEAM)}`,
        team: `team-${team}`,
        end_user: `user-${below(10_000)}`,
        tags: i % 2 === 0 ? [`tag-${below(TAGS)}`] : undefined,
        model,
        status: 200,
        outcome: 'ok',
        duration_ms: output * 10,
        input_tokens: input,
        output_tokens: output,
        cost_usd: (input + 5 * output) / 1e6,
        attempts: [{ provider: 'fake', model, outcome: 'ok', status: 200, duration_ms: output * 10 }],
      };
      content += `${JSON.stringify(line)}\n`;
    }
    writeFileSync(join(folder, `${`${first / LINES_PER_FILE + 1}`.padStart(12, '0')}.jsonl`), content);
  }
}
