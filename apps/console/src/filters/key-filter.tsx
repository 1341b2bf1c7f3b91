import { useQuery } from '@tanstack/react-query';
import type { ComponentProps, ReactNode } from 'react';
import { api, dataOf } from '../api/client';
import { useKeyNames } from '../keys/use-key-names';
import { SelectFilter, type TeamFilter } from './controls';
import { keyLabels } from './key-labels';

export function KeyFilter(props: ComponentProps<typeof TeamFilter>): ReactNode {
  const names = useKeyNames();
  // The keys' teams are needed only if some of the keys have the same name.
  const { data: labels = names } = useQuery({
    queryKey: ['key-labels', names.size],
    queryFn: async () => {
      const query = { limit: names.size, include_revoked: true };
      return keyLabels((await dataOf(api.GET('/admin/v1/keys', { params: { query } }))).data);
    },
    enabled: new Set(names.values()).size < names.size,
    staleTime: 10_000,
  });
  return <SelectFilter label="Key" options={[['', 'All keys'], ...labels]} {...props} />;
}
