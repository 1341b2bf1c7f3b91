import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, dataOf } from '../api/client';
import { NONE } from '../format/numbers';
import { fullTime } from '../format/times';
import { DeleteButton } from '../policies/delete-button';
import { Truncated } from '../components/indicators';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';
import { Table } from '../components/table';

/** Lists the terminals in which a user has run `sluice login`. */
export function LoginsPanel({ user }: { readonly user: string }): ReactNode {
  const query = useQuery({
    queryKey: ['logins', user],
    queryFn: () => dataOf(api.GET('/admin/v1/logins', { params: { query: { user } } })),
  });
  return (
    <Panel title="Terminal logins" flush>
      <QueryView query={query}>
        {({ data }) =>
          data.length === 0 ? (
            <Empty title="No terminal is logged in" />
          ) : (
            <Table
              label="Terminal logins"
              rows={data}
              keyOf={({ id }) => id}
              columns={[
                { title: 'Machine', cell: ({ name }) => <Truncated>{name ?? NONE}</Truncated> },
                { title: 'Team', cell: ({ team }) => <Truncated>{team ?? NONE}</Truncated> },
                { title: 'Approved', hideOnPhone: true, cell: ({ created_at }) => fullTime(created_at) },
                { title: 'Expires', hideOnPhone: true, cell: ({ expires_at }) => fullTime(expires_at) },
                {
                  title: 'Action',
                  numeric: true,
                  cell: ({ id, name }) => (
                    <DeleteButton
                      verb="End"
                      noun="login"
                      name={name === null ? 'this login' : `the login on ${name}`}
                      run={() => api.DELETE('/admin/v1/logins/{id}', { params: { path: { id } } })}
                    >
                      The terminal's credentials will stop working until it logs in again.
                    </DeleteButton>
                  ),
                },
              ]}
            />
          )
        }
      </QueryView>
    </Panel>
  );
}
