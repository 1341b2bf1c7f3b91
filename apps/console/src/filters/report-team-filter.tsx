import { useQuery } from '@tanstack/react-query';
import type { ComponentProps, ReactNode } from 'react';
import { api } from '../api/client';
import { allPages, useTeams } from '../api/lists';
import { useMe } from '../sign-in/me';
import { TeamFilter } from './controls';

/** A filter by team that also offers the deleted teams, whose requests are still in the reports. */
export function ReportTeamFilter(props: ComponentProps<typeof TeamFilter>): ReactNode {
  const { role, team } = useMe();
  const teams = useTeams().data;
  const { data: all = [] } = useQuery({
    queryKey: ['report-teams'],
    queryFn: () => allPages((query) => api.GET('/admin/v1/usage/teams', { params: { query } })),
    enabled: role !== 'member' && team === null,
  });
  const current = new Set(teams?.map(({ name }) => name));
  const deleted = teams && all.map(({ name }) => name).filter((name) => !current.has(name));
  return <TeamFilter deleted={deleted?.sort()} {...props} />;
}
