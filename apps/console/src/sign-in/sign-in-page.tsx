import { Button, Divider, PasswordInput, Stack } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { api, dataOf } from '../api/client';
import { switchSession } from '../api/query-client';
import { useAction } from '../api/use-action';
import { pathWith, useUrlState } from '../filters/use-url-state';
import { Notice } from '../components/indicators';
import mark from '../shell/mark.svg';

const FAILURES = new Map([
  ['no_access', 'None of your groups has a role here. Ask whoever runs this gateway.'],
  ['team_missing', 'Your team does not exist in this gateway. Ask an admin to create it, and then sign in again.'],
  ['team_blocked', 'Your team is blocked. Ask whoever runs this gateway.'],
  [
    'group_overage',
    'Microsoft Entra ID left out your groups, because you are in too many. Ask an admin to make it send only the groups that are assigned to this application.',
  ],
  ['user_stopped', 'Your user has been blocked, deactivated or deleted. Ask whoever runs this gateway.'],
  [
    'account_conflict',
    'Your address belongs to a user who signs in with another identity. Ask an admin to change or delete that user.',
  ],
  ['unverified_email', 'Your identity provider has not verified your email address, which this gateway needs.'],
  ['expired', 'That sign-in took too long, or was begun in another browser. Try again.'],
  ['refused', "Single sign-on did not succeed. The gateway's log has the cause."],
  ['unavailable', "Single sign-on is unavailable. The gateway's log has the cause."],
]);

export function SignInPage(): ReactNode {
  const [{ sign_in_error: failure = '' }, setUrl] = useUrlState(['sign_in_error']);
  const [key, setKey] = useState('');
  const options = useQuery({ queryKey: ['sign-in'], queryFn: () => dataOf(api.GET('/admin/v1/sign-in')) });
  const signIn = useAction(async () => {
    const me = await dataOf(api.POST('/admin/v1/sign-in', { body: { master_key: key.trim() } }));
    setUrl({ sign_in_error: undefined });
    switchSession(me);
  });
  const oidcUrl = options.data?.oidc_url;
  const problem = signIn.error?.message ?? options.error?.message ?? FAILURES.get(failure);
  return (
    <main className="sign-in">
      <title>Sign in · Sluice</title>
      <Stack w="100%" maw={340} gap={20}>
        <Stack align="center" gap={12} className="page-head">
          <img src={mark} alt="" width={36} height={36} />
          <h1>Sign in to Sluice</h1>
        </Stack>
        {problem && <Notice tone="bad">{problem}</Notice>}
        <Stack className="panel" p={20} gap={16}>
          {oidcUrl && (
            <>
              <Button component="a" size="sm" href={pathWith(oidcUrl, { next: currentPath() })}>
                Continue with single sign-on
              </Button>
              <Divider label="or" color="var(--line)" />
            </>
          )}
          <form onSubmit={(event) => (event.preventDefault(), signIn.mutate())}>
            <PasswordInput
              size="sm"
              label="Master key"
              autoComplete="current-password"
              required
              withAsterisk={false}
              value={key}
              onChange={({ currentTarget }) => setKey(currentTarget.value)}
            />
            <Button
              type="submit"
              size="sm"
              mt={12}
              fullWidth
              variant={oidcUrl ? 'default' : 'filled'}
              aria-busy={signIn.isPending}
            >
              Sign in
            </Button>
          </form>
        </Stack>
        <p className="dim small" style={{ textAlign: 'center' }}>
          The master key is <code>SLUICE_MASTER_KEY</code>, or else in <code>master.key</code> in the data folder.
        </p>
      </Stack>
    </main>
  );
}

function currentPath(): string {
  const url = new URL(location.href);
  url.searchParams.delete('sign_in_error');
  return url.pathname + url.search;
}
