import { Button, Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { Code } from '../components/code';
import { Dialog } from '../components/dialog';
import { Notice } from '../components/indicators';
import { onFirstClick } from '../components/on-first-click';
import { Snippets } from './snippets';

export function SecretDialog({
  of: key,
  onClose,
}: {
  readonly of: Schemas['KeyWithSecret'];
  readonly onClose: () => void;
}): ReactNode {
  return (
    <Dialog title={`The secret of ${key.name}`} size={720} mustBeRead onClose={onClose}>
      <Stack gap={14}>
        <Notice tone="warn">Copy it now. It is shown this once, and the gateway keeps only its hash.</Notice>
        <Code label="The secret" text={key.key} wrap autoFocus />
        {key.warnings.length > 0 && <Notice tone="bad">{key.warnings.join(' ')}</Notice>}
        <Snippets secret={key.key} model={key.example_model} />
        <Group justify="end">
          <Button onClick={onFirstClick(onClose)}>Done</Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
