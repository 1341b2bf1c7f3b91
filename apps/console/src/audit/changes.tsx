import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { hasDefaults } from '../policies/kinds';
import { LIMITS } from '../policies/limits';

/** The text that is shown for a field that is not set. For most fields, unset means unrestricted. */
const UNSET = new Map([
  ['models', 'all models'],
  ['budget', 'no budget limit'],
  ...LIMITS.map(({ name }) => [name, 'no limit'] as const),
  ['expires_at', 'never'],
  ['team', 'no team'],
  ['user', 'no user'],
  ['blocked', 'false'],
  ['log_content', 'false'],
  ['weight', '1'],
]);

const DEFAULTED: ReadonlySet<string> = new Set(['budget', ...LIMITS.map(({ name }) => name)]);

interface Props {
  readonly action: string;
  readonly changes: Readonly<Record<string, unknown>>;
}

export function Changes({ action, changes }: Props): ReactNode {
  const describe = (field: string, value: unknown): string =>
    value === null && hasDefaults(action.split('.')[0]) && DEFAULTED.has(field)
      ? 'the default'
      : describeValue(field, value);
  return (
    <Group gap="0 14px" miw="16rem" className="small wrap">
      {Object.entries(changes).map(([field, change]) => {
        const { from, to } = change as { from: unknown; to: unknown };
        const hadValue = from !== null || (action.endsWith('.update') && UNSET.has(field));
        return (
          <span key={field}>
            <span className="dim">{field} </span>
            {hadValue && `${describe(field, from)} → `}
            {describe(field, to)}
          </span>
        );
      })}
    </Group>
  );
}

function describeValue(field: string, value: unknown): string {
  if (field === 'models' && Array.isArray(value) && value.length === 0) return 'no models';
  return (value === null ? UNSET.get(field) : undefined) ?? formatValue(value);
}

function formatValue(value: unknown): string {
  if (value === null) return 'none';
  if (typeof value === 'string') return value;
  if (Array.isArray(value)) return `[${value.map(formatValue).join(', ')}]`;
  if (typeof value !== 'object') return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([name, inner]) => `${name}: ${formatValue(inner)}`)
    .join(', ')}}`;
}
