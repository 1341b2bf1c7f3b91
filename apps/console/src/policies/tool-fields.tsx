import { Checkbox } from '@mantine/core';
import type { ReactNode } from 'react';
import { NamesField } from '../input/names-field';
import { useServers } from '../mcp/queries';
import { useMe } from '../sign-in/me';
import type { PolicyDraft } from './policy-draft';

interface Props {
  readonly draft: PolicyDraft;
  readonly set: (changes: Partial<PolicyDraft>) => void;
}

export function ToolFields({ draft, set }: Props): ReactNode {
  const isAdmin = useMe().role === 'admin';
  const known = (useServers().data ?? []).map(({ name }) => `${name}/*`);
  const effect = !isAdmin
    ? 'Your list only narrows what an admin has granted.'
    : draft.toolsOnlyLimit
      ? 'No admin set this list, so it grants nothing. If you change it, it grants everything on it.'
      : 'The list grants these tools, and no others.';
  return (
    <>
      <Checkbox
        label={isAdmin ? 'Grant MCP tools' : 'Restrict MCP tools'}
        checked={draft.hasTools}
        onChange={() => set({ hasTools: !draft.hasTools })}
      />
      {draft.hasTools && (
        <NamesField
          label="Tools"
          description={`Patterns such as github/* or github/get_*. ${effect} With none, it can call no tool.`}
          known={known}
          value={draft.tools}
          onChange={(tools) => set({ tools })}
        />
      )}
    </>
  );
}
