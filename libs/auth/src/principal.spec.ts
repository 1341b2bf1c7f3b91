import { toPolicy, toTeamConfig, type PolicySettings, type TeamSettings } from '@sluice/config';
import { createAccount } from '@sluice/core';
import { Principal } from './principal';

const key = (settings: PolicySettings = {}) => createAccount('key', 'key_1', 'ci', toPolicy(settings));
const team = (settings: TeamSettings = {}) => createAccount('team', 'ads#2', 'ads', toTeamConfig('ads', settings));
const budget = { usd: 1, period: 'day' } as const;

test('a model must be allowed by every account', () => {
  const principal = new Principal('key_1', [key({ models: ['a-*', 'c'] }), team({ models: ['a-1', 'b'] })]);
  expect(['a-1', 'a-2', 'b', 'c'].filter((model) => principal.mayUse([model]))).toEqual(['a-1']);
});

test("the team's guardrails come before the key's", () => {
  const principal = new Principal('key_1', [key({ guardrails: ['own'] }), team({ guardrails: ['shared'] })]);
  expect(principal.guardrails).toEqual(['shared', 'own']);
});

test.each([
  ['key_blocked', [key({ blocked: true }), team({ blocked: true })]],
  ['team_blocked', [key(), team({ blocked: true })]],
])('the first blocked account decides the error: %s', (code, accounts) => {
  expect(() => new Principal('key_1', accounts).checkBlocked()).toThrow(expect.objectContaining({ code }));
});

test.each([
  ['team:ads#2', [key(), team()]],
  ['team:ads#2', [team()]],
  ['key:key_1', [key()]],
])('the owner, the lane and the hash slot come from the team, or else the key (%#)', (id, accounts) => {
  expect(new Principal('key_1', accounts)).toMatchObject({ ownerId: id, queueLane: id, hashSlot: id });
});

test('an exemption lifts limits or budgets from every account, and keeps the rest', () => {
  const principal = new Principal('key_1', [key({ rpm: 5 }), team({ budget, weight: 3 })], { role: 'viewer' });
  expect(principal.without('limits')).toMatchObject({ limited: [], budgets: [{ holder: 'team:ads#2' }] });
  expect(principal.without('budgets')).toMatchObject({ limited: [{ kind: 'key' }], budgets: [] });
  const tagged = principal.without('budgets').with([createAccount('tag', 'a', 'a', toPolicy({ budget, rpm: 1 }))]);
  expect(tagged).toMatchObject({ limited: [{ kind: 'key' }, { kind: 'tag' }], budgets: [] });
  expect(principal.without('limits')).toMatchObject({ keyName: 'ci', team: 'ads', role: 'viewer', weight: 3 });
});
