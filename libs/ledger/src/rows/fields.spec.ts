import { RequestRecord, estimatedUsage, invalidRequest, serialiseRecord, type RequestDetails } from '@sluice/core';
import { FIELDS } from './fields';
import { toEntry, toRow } from './row';

/** The type forces a new detail to be added here, and the tests then force it into the table. */
const DETAILS: Required<RequestDetails> = {
  cache: 'hit',
  cache_similarity: 0.9,
  saved_usd: 0.25,
  saved_tokens: 3,
  guardrails: [{ name: 'g', on: 'input', outcome: 'recorded', found: {} }],
  units: { images: 1 },
  service_tier: 'flex',
  unpriced_items: ['images'],
  usage_unmeasured: true,
  parent_id: 'parent',
  object: { kind: 'file', id: 'file-1', provider: 'p' },
  skipped: [{ provider: 'p', model: 'm', reason: 'breaker_open', after_attempts: 0 }],
  token_cap: 7,
  dropped: ['seed'],
};

const record = new RequestRecord('chat', 'client-id');
Object.assign(record, {
  route: 'POST /',
  keyId: 'k',
  team: 't',
  teamId: 't#2',
  userId: 'usr_1',
  endUser: 'u',
  tags: ['a'],
});
Object.assign(record, { model: 'm', configuredModel: '*', stream: true, status: 400, error: invalidRequest('c', 'e') });
Object.assign(record, { durationMs: 3, firstTokenMs: 2, overheadMs: 1, trace: { id: 'trace' }, details: DETAILS });
record.addAttempt({
  ...{ provider: 'p', target: '*', model: 'm', outcome: 'ok', status: 200, durationMs: 1 },
  ...{ errorCode: undefined, providerRequestId: undefined, usage: estimatedUsage(9, 5), cost: 1500, priceVersion: 'v' },
});
const line = serialiseRecord(record);
const { level, msg, trace_id, route, team_id, object, ...written } = JSON.parse(line);

test('the record sets every property, so that its line has every field', () => {
  expect(Object.entries(record).filter(([, value]) => value === undefined)).toEqual([]);
});

test('the journal line has the fields of the table, and otherwise only those of the log', () => {
  expect([level, msg, trace_id, route]).toEqual(['info', 'request', 'trace', 'POST /']);
  expect([...Object.keys(written), 'object_id', 'unpriced'].sort()).toEqual(Object.keys(FIELDS).sort());
});

test('each field reaches the API with the value that the journal line has', () => {
  const row = toRow(line);
  expect(row.team).toBe(team_id);
  expect(toEntry(row)).toEqual({ ...written, object_id: object.id, unpriced: true });
});
