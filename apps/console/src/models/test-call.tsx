import { Button, Group, Stack, TextInput } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import { api, dataOf, type Schemas } from '../api/client';
import { refresh } from '../api/query-client';
import { useAction } from '../api/use-action';
import { Dialog } from '../components/dialog';
import { Notice, Tag } from '../components/indicators';
import { duration } from '../format/numbers';
import { SelectField } from '../input/choice-fields';
import { useCallTeam } from '../playground/use-call-team';

type Kind = Schemas['ModelTest']['kind'];

const KINDS = [
  { value: '', label: 'Automatic' },
  { value: 'chat', label: 'Chat' },
  { value: 'embeddings', label: 'Embeddings' },
  { value: 'rerank', label: 'Rerank' },
  { value: 'moderations', label: 'Moderation' },
];

const RESULTS = { ok: ['good', 'Answered'], failed: ['bad', 'Failed'], untested: ['warn', 'Not tested'] } as const;

export function TestCall({ name, onClose }: { readonly name: string; readonly onClose: () => void }): ReactNode {
  const isPattern = name.includes('*');
  const [model, setModel] = useState(isPattern ? name.slice(0, name.indexOf('*')) : name);
  const [kind, setKind] = useState<Kind>();
  const [team, teamField] = useCallTeam();
  const test = useAction(() => {
    const request = { params: { path: { name } }, body: { model, kind, team } };
    return dataOf(api.POST('/admin/v1/models/{name}/test', request)).finally(refresh);
  });
  return (
    <Dialog title={`Test ${name}`} size={640} onClose={onClose}>
      <Stack gap={14}>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            test.mutate();
          }}
        >
          <Group gap={8} align="end">
            <TextInput
              flex="1 1 10rem"
              label={isPattern ? 'A name that matches it' : 'Model'}
              data-autofocus
              required
              withAsterisk={false}
              readOnly={!isPattern}
              value={model}
              onChange={({ currentTarget }) => setModel(currentTarget.value)}
            />
            <SelectField
              label="Request"
              data={KINDS}
              value={kind ?? ''}
              onChange={(choice) => setKind((choice || undefined) as Kind)}
            />
            {teamField}
            <Button type="submit">Send</Button>
          </Group>
        </form>
        {test.error && <Notice tone="bad">{test.error.message}</Notice>}
        <div aria-live="polite">
          {test.data ? (
            <Stack role="list" aria-label="Results" gap={12}>
              {test.data.data.map((target, i) => (
                <TargetResult key={i} target={target} />
              ))}
            </Stack>
          ) : (
            <p className="dim">
              {test.isPending
                ? 'Waiting for every target, for up to a minute each.'
                : 'This sends one tiny request to each target, with no fallback and no cache. Each is billed like any other.'}
            </p>
          )}
        </div>
      </Stack>
    </Dialog>
  );
}

function TargetResult({ target }: { readonly target: Schemas['TargetTestView'] }): ReactNode {
  const { provider, model, kind, result, message, drained, duration_ms, request_id } = target;
  return (
    <div role="listitem" className="wrap">
      <Group gap="2px 8px">
        <span className="strong">{provider}</span>
        <code>{model}</code>
        <Tag tone={RESULTS[result][0]}>{RESULTS[result][1]}</Tag>
        {drained && <Tag tone="warn">Drained</Tag>}
        {request_id !== null && (
          <Link className="link small" to={`/requests/${request_id}`}>
            See the {kind} request, {duration(duration_ms)}
          </Link>
        )}
      </Group>
      {message !== null && <p className="small">{message}</p>}
    </div>
  );
}
