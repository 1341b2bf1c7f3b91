import { Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { count, duration, smallUsd } from '../format/numbers';
import { Notice, Status } from '../components/indicators';
import type { Run } from './use-playground-call';
import { useRunRequest } from './use-run-request';

const STATES = {
  running: ['info', 'Streaming'],
  done: ['good', 'Done'],
  stopped: ['plain', 'Stopped'],
  failed: ['bad', 'Failed'],
} as const;

/** Shows a playground response. The times and the cost come from the ledger. */
export function ResponseView({ run, minHeight }: { readonly run: Run; readonly minHeight?: number }): ReactNode {
  const { state, text, error, finish } = run;
  const { request, isUnread } = useRunRequest(run);
  const note = request?.usage_estimated ? ' (estimate)' : '';
  const [tone, label] = STATES[state];
  const figures = request && {
    'First token': duration(request.first_token_ms),
    Total: duration(request.duration_ms),
    'Tokens in, out': `${count(request.input_tokens)}, ${count(request.output_tokens)}${note}`,
    Cost: request.unpriced ? 'No price' : smallUsd(request.cost_usd) + note,
  };
  return (
    <Stack gap={12} flex={1}>
      <Stack gap={12} mih={minHeight} flex={1}>
        {text && <p className="wrap">{text}</p>}
        {error && <Notice tone="bad">{error}</Notice>}
      </Stack>
      <Stack gap={8} pt={12} style={{ borderTop: '1px solid var(--line)' }}>
        <Group justify="space-between" gap={8}>
          <span role="status">
            <Status tone={tone}>{state === 'done' && finish === 'length' ? 'Done, at the token cap' : label}</Status>
          </span>
          {request && (
            <Link className="link" to={`/requests/${request.id}`}>
              See the request, served by {request.attempts.at(-1)?.provider ?? 'the gateway'}
            </Link>
          )}
          {isUnread && <span className="dim">Its cost could not be read.</span>}
        </Group>
        {figures && (
          <Group component="dl" gap="8px 20px">
            {Object.entries(figures).map(([name, value]) => (
              <div key={name} data-stat={name}>
                <dt className="dim small">{name}</dt>
                <dd className="strong">{value}</dd>
              </div>
            ))}
          </Group>
        )}
      </Stack>
    </Stack>
  );
}
