import { Group } from '@mantine/core';
import type { ReactNode } from 'react';

export function Changes({ changes }: { readonly changes: Readonly<Record<string, unknown>> }): ReactNode {
  return (
    <Group gap="0 14px" miw="16rem" className="small wrap">
      {Object.entries(changes).map(([field, change]) => {
        const { from, to } = change as { from: unknown; to: unknown };
        return (
          <span key={field}>
            <span className="dim">{field} </span>
            {from !== null && `${shown(from)} → `}
            {shown(to)}
          </span>
        );
      })}
    </Group>
  );
}

function shown(value: unknown): string {
  if (value === null) return 'none';
  if (typeof value === 'string') return value;
  if (Array.isArray(value)) return `[${value.map(shown).join(', ')}]`;
  if (typeof value !== 'object') return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([name, inner]) => `${name}: ${shown(inner)}`)
    .join(', ')}}`;
}
