import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { percent } from '../format/numbers';
import { Bar, Status } from '../components/indicators';

export type Repricing = Schemas['RepricingView'];

/** How often a running repricing is fetched. */
export const PROGRESS_MS = 1000;

/** Shows how much of its range a repricing has covered. */
export function RepricingStatus({
  of: { status, from, to, created_at, completed_until },
}: {
  readonly of: Repricing;
}): ReactNode {
  if (status === 'completed') return <Status tone="good">Completed</Status>;
  const [start, end] = [Date.parse(from), Math.min(Date.parse(to), Date.parse(created_at))];
  const share = Math.min(Math.max((Date.parse(completed_until) - start) / Math.max(end - start, 1), 0), 1);
  return (
    <div>
      <Status tone="info">Running, {percent(share, 1)} of the range</Status>
      <Bar share={share} />
    </div>
  );
}
