import { Button, Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { useTeams } from '../api/lists';
import { Code } from '../components/code';
import { Dialog } from '../components/dialog';
import { Notice } from '../components/indicators';
import { Snippets } from './snippets';

export function SecretDialog({
  of: key,
  onClose,
}: {
  readonly of: Schemas['KeyWithSecret'];
  readonly onClose: () => void;
}): ReactNode {
  const team = useTeams().data?.find(({ name }) => name === key.team);
  return (
    <Dialog title={`The secret of ${key.name}`} size={720} onClose={onClose}>
      <Stack gap={14}>
        <Notice tone="warn">Copy it now. It is shown this once, and the gateway keeps only its hash.</Notice>
        <Code label="The secret" text={key.key} wrap autoFocus />
        <Snippets secret={key.key} allowLists={[key.models, team?.models ?? null]} />
        <Group justify="end">
          <Button onClick={onClose}>Done</Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
