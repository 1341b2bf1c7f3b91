import { Button, Group, Stack } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import { api, dataOf } from '../api/client';
import { useUrlState } from '../filters/use-url-state';
import { Code } from '../components/code';
import { DetailList } from '../components/details';
import { Notice } from '../components/indicators';
import { Page } from '../components/page';
import { Panel } from '../components/panel';
import { SelectField } from '../input/choice-fields';
import { hasAccess, useMe, type Me } from '../sign-in/me';
import { NO_TEAM } from './member-overview';

/** The page that `sluice login` opens, on which a person approves a terminal's login. */
export function LoginPage(): ReactNode {
  const { user } = useMe();
  const [{ challenge }] = useUrlState(['challenge']);
  const content = (): ReactNode => {
    if (challenge === undefined)
      return <Notice tone="bad">This link is incomplete. Open the whole link that sluice login printed.</Notice>;
    if (user === null)
      return (
        <Notice tone="bad">
          A login belongs to a person. Sign out, and then open this link again with single sign-on.
        </Notice>
      );
    return hasAccess(user) ? <Approval user={user} challenge={challenge} /> : <Notice tone="bad">{NO_TEAM}</Notice>;
  };
  return (
    <Page title="Log in from a terminal">
      <div style={{ maxWidth: '34rem' }}>{content()}</div>
    </Page>
  );
}

function Approval({
  user,
  challenge,
}: {
  readonly user: NonNullable<Me['user']>;
  readonly challenge: string;
}): ReactNode {
  const me = useMe();
  const [{ team: requested, name, port }] = useUrlState(['team', 'name', 'port']);
  const isForeign = requested !== undefined && !user.teams.includes(requested);
  const [team, setTeam] = useState((isForeign ? undefined : requested) ?? user.teams[0]);
  const approve = useMutation({
    mutationFn: () =>
      dataOf(
        api.POST('/admin/v1/logins', {
          body: { challenge, team, name, port: port === undefined ? undefined : Number(port) },
        }),
      ),
    onSuccess: ({ redirect_url }) => void (redirect_url && location.assign(redirect_url)),
  });
  if (approve.data?.redirect_url) return <Notice tone="good">The login is approved. Go back to your terminal.</Notice>;
  if (approve.data)
    return (
      <Panel title="Approved">
        <Stack gap={10} role="status">
          <p>
            Paste this code into the terminal where you ran <code>sluice login</code>. It works once, for 5 minutes.
          </p>
          <Code label="The code" text={approve.data.code} wrap />
          <Notice tone="warn">Never send this code to anybody. They could use it to call models as you.</Notice>
        </Stack>
      </Panel>
    );
  return (
    <Panel>
      <Stack gap={14}>
        <p>
          A terminal asks to call models as you, under your limits and budget. Approve only if you have just run{' '}
          <code>sluice login</code> yourself.
        </p>
        <DetailList
          of={{
            User: user.email ?? me.name,
            Machine: name?.slice(0, 64),
            Team: user.teams.length < 2 && (team ?? 'None'),
          }}
        />
        {isForeign && <Notice tone="warn">The link asks for a team that you are not in.</Notice>}
        {user.teams.length > 1 && <SelectField label="Team" data={user.teams} value={team ?? ''} onChange={setTeam} />}
        {approve.error && <Notice tone="bad">{approve.error.message}</Notice>}
        <Group justify="end" gap={8}>
          <Button component={Link} to="/" variant="default">
            Cancel
          </Button>
          <Button aria-busy={approve.isPending} onClick={() => approve.isPending || approve.mutate()}>
            Approve
          </Button>
        </Group>
      </Stack>
    </Panel>
  );
}
