import { Group, Stack } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { EntryActions, SourceTag } from '../catalog/entry-actions';
import { RowButton } from '../components/buttons';
import { Notice, Tag } from '../components/indicators';
import { Panel } from '../components/panel';
import { useMe } from '../sign-in/me';
import type { TargetErrorsList } from './target-errors';
import { TargetTable } from './target-table';
import { TestCall } from './test-call';

type Model = Schemas['ModelView'];

interface Props {
  readonly model: Model;
  readonly errors: TargetErrorsList | undefined;
  readonly onEdit: (model: Model) => void;
}

export function ModelPanel({ model, errors, onEdit }: Props): ReactNode {
  const { name, aliases, strategy, fallbacks, targets } = model;
  const [isTesting, setTesting] = useState(false);
  const { role } = useMe();
  const notes = [
    aliases.length > 0 && `Also ${aliases.join(', ')}`,
    fallbacks.length > 0 && `Falls back to ${fallbacks.join(', ')}`,
  ];
  const aside = (
    <Group gap={8} flex="1 1 auto">
      {role === 'admin' && <SourceTag entry={model} />}
      {targets.length > 1 && <Tag>{strategy}</Tag>}
      <span className="dim small wrap">{notes.filter(Boolean).join(' · ')}</span>
      <Group gap={6} ml="auto">
        {role !== 'viewer' && targets.length > 0 && (
          <RowButton of={name} onClick={() => setTesting(true)}>
            Test
          </RowButton>
        )}
        {role === 'admin' && <EntryActions noun="model" entry={model} onEdit={onEdit} />}
      </Group>
    </Group>
  );
  const warnings = warningsOf(model);
  return (
    <Panel title={name} aside={aside} flush>
      {warnings.length > 0 && (
        <Stack gap={6} px="1rem" pb={10}>
          {warnings.map((warning) => (
            <Notice key={warning} tone="warn">
              {warning}
            </Notice>
          ))}
        </Stack>
      )}
      {targets.length > 0 && <TargetTable model={model} errors={errors} />}
      {isTesting && <TestCall name={name} onClose={() => setTesting(false)} />}
    </Panel>
  );
}

function warningsOf({ problem, targets, fallbacks }: Model): string[] {
  const outcome = fallbacks.length > 0 ? 'Only its fallbacks can serve its requests.' : 'Its requests fail.';
  const warnings = [
    problem !== null &&
      `${targets.length === 0 ? 'This model is not served' : 'The stored model has a problem'}: ${problem}`,
    targets.length > 0 && targets.every(({ drained }) => drained) && `Every target is drained. ${outcome}`,
    ...targets.map(
      ({ provider, drained_models }) =>
        drained_models.length > 0 && `Drained at ${provider}: ${drained_models.join(', ')}.`,
    ),
  ];
  return [...new Set(warnings.filter((warning) => warning !== false))];
}
