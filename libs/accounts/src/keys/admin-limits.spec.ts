import 'reflect-metadata';
import { toPolicy } from '@sluice/config';
import { adminLimitsOf } from './admin-limits';
import type { KeyRow } from './key-row';

const tools = ['wiki/*'];
const rowOf = (settings: object, recordedAt: number) =>
  ({
    settings: JSON.stringify(settings),
    revision: 2,
    admin_limits: JSON.stringify({ revision: recordedAt, limits: {} }),
  }) as KeyRow;

test('a list that grants stays a limit after an earlier release has recorded the limits without it', () => {
  expect(adminLimitsOf(rowOf({ tools }, 2))).toEqual({ tools });
  expect(adminLimitsOf(rowOf({ tools, tools_only_limit: true }, 2))).toEqual({});
  expect(adminLimitsOf(rowOf({ tools, tools_only_limit: true }, 1))).toEqual({ tools });
});

test('a policy has the fields for tools only if it has a list', () => {
  expect(Object.keys(toPolicy({})).filter((name) => name.startsWith('tools'))).toEqual([]);
  expect(toPolicy({ tools, tools_only_limit: true })).toMatchObject({ tools, toolsOnlyLimit: true });
});
