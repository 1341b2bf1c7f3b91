import type { Repair, RequestTraits } from '@sluice/core';
import { LEARNED_RULE_TTL_MS, LearnedRules, MAX_LEARNED_RULES } from './learned-rules';

const TRAITS: RequestTraits = { api: 'chat', reasoning: 'default', effort: '', tokenCap: 'given', tenant: 'a' };
const STOP: Repair = { kind: 'stop_sequences', field: 'stop', rules: { stopSequences: false } };

test('a rule applies to its own API until it expires', () => {
  const rules = new LearnedRules();
  rules.add(STOP, TRAITS, 0);
  expect(rules.repairsFor({ ...TRAITS, api: 'responses' }, 1)).toEqual([]);
  expect(rules.repairsFor(TRAITS, 1)).toEqual([STOP]);
  expect(rules.repairsFor(TRAITS, LEARNED_RULE_TTL_MS)).toEqual([]);
});

test("one tenant's betas neither reach other tenants nor evict their shared rules", () => {
  const rules = new LearnedRules();
  rules.add(STOP, TRAITS, 0);
  for (let i = 0; i < 200; i++)
    rules.add(
      { kind: 'beta', field: 'anthropic-beta', rules: { droppedBetas: [`b${i}`] }, dependsOn: ['tenant'] },
      TRAITS,
      0,
    );
  expect(rules.current(1)).toHaveLength(MAX_LEARNED_RULES);
  expect(rules.repairsFor({ ...TRAITS, tenant: 'b' }, 1)).toEqual([STOP]);
});
