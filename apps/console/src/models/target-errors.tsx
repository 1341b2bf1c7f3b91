import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api, dataOf, type Schemas } from '../api/client';
import { Status } from '../components/indicators';
import { NONE, count, percent } from '../format/numbers';
import { fullTime, shortTime } from '../format/times';
import { FAILURES } from '../requests/reasons';

const MINUTE = 60_000;
/** How long before a target's last error the link to its requests starts, if that is before the counts do. */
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
          <Link className="link" to={failedRequestsAt(target, errors.from, last.time)}>
            {FAILURES.get(last.outcome) ?? last.outcome}
            {last.status !== null && ` (HTTP ${last.status})`}
          </Link>{' '}
          <time className="dim" dateTime={last.time} title={fullTime(last.time)}>
            {target.model.includes('*') && `for ${last.model} `}at {shortTime(last.time)}
          </time>
        </p>
      )}
    </div>
  );
}

/** Requests cannot be filtered by a pattern, so a wildcard's link covers its whole provider. */
function failedRequestsAt({ provider, model }: Props['target'], countedFrom: string, lastError: string): string {
  const [counted, last] = [Date.parse(countedFrom), Date.parse(lastError)];
  const minute = (time: number): string => new Date(time - (time % MINUTE)).toISOString();
  const query = new URLSearchParams({
    provider,
    ...(!model.includes('*') && { target_model: model }),
    attempt: 'failed',
    from: minute(Math.min(counted, last - LEAD_MS)),
    to: minute(last + MINUTE),
  });
  return `/requests?${query}`;
}
