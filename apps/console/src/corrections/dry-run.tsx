import { Stack } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../api/client';
import { count, exactUsd, signedUsd } from '../format/numbers';
import { DetailList } from '../components/details';
import { Notice } from '../components/indicators';
import { QueryView } from '../components/states';
import { PROGRESS_MS, RepricingStatus, type Repricing } from './repricing-status';

const SKIPS: Readonly<Record<keyof Schemas['SkipReasons'], string>> = {
  no_target: 'whose target is no longer in the config',
  ambiguous_target: 'that match several targets with different prices',
  no_price: 'that still have no price',
  usage_incomplete: 'whose price depends on something that was not recorded',
};

/** Follows a dry run, and shows `children` once it has found something to change. */
export function DryRun({
  started,
  children,
}: {
  readonly started: Repricing;
  readonly children: ReactNode;
}): ReactNode {
  const query = useQuery({
    queryKey: ['repricing', started.id],
    queryFn: () => dataOf(api.GET('/admin/v1/repricings/{id}', { params: { path: { id: started.id } } })),
    initialData: started,
    staleTime: Infinity,
    refetchInterval: ({ state }) => state.data?.status === 'running' && PROGRESS_MS,
  });
  return (
    <QueryView query={query}>
      {(run) => (
        <Notice>
          <Stack gap={12} align="start">
            <DetailList
              of={{
                'Dry run': <RepricingStatus of={run} />,
                Requests: `${count(run.changed_requests)} of ${count(run.requests)} would change`,
                'Newly priced': run.newly_priced_requests > 0 && count(run.newly_priced_requests),
                Skipped: run.skipped_requests > 0 && skipsOf(run),
                Cost: `${exactUsd(run.cost_before_usd)} → ${exactUsd(run.cost_after_usd)}`,
                Difference: signedUsd(run.difference_usd),
              }}
            />
            {run.status === 'completed' && run.changed_requests > 0 && children}
          </Stack>
        </Notice>
      )}
    </QueryView>
  );
}

function skipsOf({ skipped }: Repricing): string {
  const reasons = Object.entries(skipped) as [keyof typeof SKIPS, number][];
  return reasons
    .flatMap(([reason, requests]) => (requests === 0 ? [] : `${count(requests)} ${SKIPS[reason]}`))
    .join('; ');
}
