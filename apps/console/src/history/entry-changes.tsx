import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { Tag } from '../components/indicators';
import { FieldDiff } from './field-diff';

const VERBS = { create: ['good', 'Added'], update: ['info', 'Changed'], delete: ['bad', 'Deleted'] } as const;

export function EntryChanges({ changes }: { readonly changes: readonly Schemas['EntryChangeView'][] }): ReactNode {
  return (
    <Stack gap={10}>
      {changes.map(({ kind, name, change, fields }) => (
        <div key={`${kind} ${name}`}>
          <p className="wrap">
            {kind === 'drain' ? (
              <Tag tone="warn">{change === 'delete' ? 'Undrained' : 'Drained'}</Tag>
            ) : (
              <>
                <Tag tone={VERBS[change][0]}>{VERBS[change][1]}</Tag> {kind === 'mcp_server' ? 'MCP server' : kind}
              </>
            )}{' '}
            <span className="strong">{name}</span>
          </p>
          <FieldDiff fields={kind !== 'drain' ? fields : fields.reason ? { reason: fields.reason } : {}} />
        </div>
      ))}
    </Stack>
  );
}
