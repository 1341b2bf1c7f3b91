import assert from 'node:assert/strict';
import { ConfigError } from '@sluice/config';
import { estimatedUsage, serialiseRecord } from '@sluice/core';
import { HEADER, checkVersion, linesOf } from '../../../libs/ledger/src/journal/format';
import { rollUp } from '../../../libs/ledger/src/rollups/rollups';
import { toEntry, toRow, type LedgerRow } from '../../../libs/ledger/src/rows/row';
import { MARKS, dice, reshape } from '../input';

/** The line that the gateway writes for a request with this text wherever a client or a provider has a say. */
function lineWith(text: string, details?: object) {
  const spent = { usage: estimatedUsage(9, 5), cost: 1500, priceVersion: 'v', durationMs: 1.5 };
  const attempt = { provider: 'p', model: text, outcome: 'ok', status: 200, providerRequestId: text, ...spent };
  const names = { id: 'r', keyId: 'k', team: 't', endUser: text, model: text, tags: [text], endpoint: 'chat' };
  const result = { time: 1e12, level: 'info', stream: false, status: 200, outcome: 'ok', attempts: [attempt, attempt] };
  return serialiseRecord({ ...names, ...spent, ...result, details } as any);
}

const made = (id: string, facts?: object) => ({ object: { kind: 'batch', id, provider: 'p', held: 1, facts } });

export const seeds = [
  `${HEADER}${lineWith('é\0')}\n{"time":`,
  `${lineWith('a', { cache: 'hit', saved_usd: 0.1, saved_tokens: 1, units: { images: 1 }, ...made('b') })}\n`,
];
export const words = [...MARKS, ',"attempts":[', ']}', '\\u0000', '\\ud800', '\n', '"cost_usd":null,'];

export function check(data: Buffer) {
  const content = reshape(data).toString();
  try {
    checkVersion('file', content);
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
  }
  const lines = linesOf(content);
  const torn = linesOf(content.slice(0, dice(data)(content.length)));
  assert.deepEqual(torn, lines.slice(0, torn.length), 'a torn line was read');
  for (const line of lines) {
    let row;
    try {
      row = toRow(line);
    } catch {
      continue;
    }
    checkRow(row, line);
  }

  const text = content.slice(0, 200);
  const line = lineWith(text, made(text, { text }));
  assert.deepEqual(linesOf(`${HEADER}${line}\n`), [line]);
  const row = toRow(line);
  assert.deepEqual([row.end_user, row.cost], [text.replaceAll('\0', '\ufffd').toWellFormed(), 1500]);
  checkRow(row, line);
}

/** A row that is not set aside must not fail later, where it would hold up all the others. */
function checkRow(row: LedgerRow, line: string) {
  assert.equal(toEntry(row).attempts.length, JSON.parse(line).attempts.length);
  rollUp([row]);
  for (const [column, value] of Object.entries(row)) {
    if (typeof value === 'string') assert(value.isWellFormed() && !value.includes('\0'), `${column} cannot be stored`);
    else assert(value === null || Number.isFinite(value), `${column} is ${value}`);
  }
}
