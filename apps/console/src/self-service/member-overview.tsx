import { Stack } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, dataOf } from '../api/client';
import { KeysPanel } from '../keys/keys-panel';
import { PolicyPanel } from '../policies/policy-panel';
import { RecentUsage } from '../policies/recent-usage';
import { UserTeams } from '../users/user-teams';
import { Code } from '../components/code';
import { Notice } from '../components/indicators';
import { Page } from '../components/page';
import { Panel } from '../components/panel';
import { QueryView } from '../components/states';
import { hasAccess, type Me } from '../sign-in/me';
import { LoginsPanel } from './logins-panel';

export const NO_TEAM =
  'You are in no team, so you cannot get a key or log in from a terminal. Ask an admin to add you to one.';

/** A member's first page: how to connect, and the member's own budgets, keys, logins and usage. */
export function MemberOverview({ user }: { readonly user: NonNullable<Me['user']> }): ReactNode {
  const { id } = user;
  const query = useQuery({
    queryKey: ['user', id],
    queryFn: () => dataOf(api.GET('/admin/v1/users/{id}', { params: { path: { id } } })),
  });
  return (
    <Page title="Overview">
      <QueryView query={query}>
        {(self) => (
          <>
            <div className="grid pair">
              {hasAccess(user) ? <Setup /> : <Notice tone="warn">{NO_TEAM}</Notice>}
              <PolicyPanel
                kind="user"
                title="Your limits and budget"
                account={self}
                note="These cover all your keys and logins. The organization's default limits, and the limits and budgets of your teams, apply as well."
              />
            </div>
            {self.teams.length > 0 && <UserTeams user={self} />}
            <KeysPanel />
            <LoginsPanel user={id} />
            <RecentUsage of={{}} />
          </>
        )}
      </QueryView>
    </Page>
  );
}

function Setup(): ReactNode {
  const url = location.origin;
  return (
    <Panel title="Set up Claude Code">
      <Stack gap={8}>
        <p>
          Log in from your terminal, and approve the login in this browser. You need no key. The operator of this
          gateway provides the <code>sluice</code> command.
        </p>
        <Code label="The login command" text={`sluice login --url ${url}`} wrap />
        <p>
          Put the settings that it prints in <code>~/.claude/settings.json</code>, and run <code>claude</code>. Their{' '}
          <code>apiKeyHelper</code> gets a short-lived credential with this command, which other tools can use too:
        </p>
        <Code label="The token command" text={`sluice token --url ${url}`} wrap />
      </Stack>
    </Panel>
  );
}
