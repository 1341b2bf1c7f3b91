import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api, dataOf, type Schemas } from '../api/client';
import { Status } from '../components/indicators';
import { pathWith } from '../filters/use-url-state';
import { NONE, count, percent } from '../format/numbers';
import { fullTime, shortTime } from '../format/times';
import { FAILURES } from '../requests/reasons';

const MINUTE = 60_000;
/** The link to a target's failed requests covers at least this long before its last error. */
const LEAD_MS = 15 * MINUTE;

export type TargetErrorsList = Schemas['TargetErrorsList'];

interface Props {
  readonly target: Schemas['TargetView'];
  readonly errors: TargetErrorsList | undefined;
}

export function useTargetErrors(refetchInterval: number): UseQueryResult<TargetErrorsList> {
  return useQuery({
    queryKey: ['target-errors'],
    queryFn: () => dataOf(api.GET('/admin/v1/target-errors')),
    refetchInterval,
  });
}

export function TargetErrors({ target, errors }: Props): ReactNode {
  const found = errors?.data.find(({ provider, model }) => provider === target.provider && model === target.model);
  if (errors === undefined) return NONE;
  if (found === undefined) return <span className="dim">No recent calls</span>;
  const { attempts, failed_attempts: failed, last_error: last } = found;
  return (
    <div>
      {attempts === 0 ? (
        <span className="dim">No recent calls</span>
      ) : (
        <Status tone={failed === 0 ? 'good' : 2 * failed < attempts ? 'warn' : 'bad'}>
          {percent(failed, attempts)} ({count(failed)} of {count(attempts)})
        </Status>
      )}
      {last && (
        <p className="small wrap">
          <Link className="link" to={failedRequestsAt(target.provider, errors.from, last)}>
            {FAILURES.get(last.outcome) ?? last.outcome}
            {last.status !== null && ` (HTTP ${last.status})`}
            {target.model.includes('*') && ` for ${last.model}`}
          </Link>{' '}
          <time className="dim" dateTime={last.time} title={fullTime(last.time)}>
            at {shortTime(last.time)}
          </time>
        </p>
      )}
    </div>
  );
}

/** Requests cannot be filtered by a pattern, so a wildcard target's link is for the model that failed last. */
function failedRequestsAt(provider: string, countedFrom: string, lastError: Schemas['LastErrorView']): string {
  const [counted, last] = [Date.parse(countedFrom), Date.parse(lastError.time)];
  const minute = (time: number): string => new Date(time - (time % MINUTE)).toISOString();
  return pathWith('/requests', {
    provider,
    target_model: lastError.model,
    attempt: 'failed',
    from: minute(Math.min(counted, last - LEAD_MS)),
    to: minute(last + MINUTE),
  });
}
