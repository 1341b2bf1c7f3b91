import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, dataOf, hasStatus, setSession } from '../api/client';
import { ME, switchSession, queryClient } from '../api/query-client';
import { QueryView } from '../components/states';
import { Shell } from '../shell/shell';
import { MeContext, type Me } from './me';
import { SignInPage } from './sign-in-page';

/**
 * Shows the sign-in page in place of any other until there is a session. The URL is unchanged, so a shared link still
 * works after signing in.
 */
export function AuthGate(): ReactNode {
  const query = useQuery({ queryKey: ME, queryFn: fetchMe });
  const show = (me: Me | null): ReactNode =>
    me === null ? (
      <SignInPage />
    ) : (
      <MeContext value={me}>
        <Shell key={identityOf(me)} />
      </MeContext>
    );
  // A failed refresh is not shown here, because each page reports for itself that the gateway is unreachable.
  return <QueryView query={query.data === undefined ? query : { ...query, error: null }}>{show}</QueryView>;
}

async function fetchMe(): Promise<Me | null> {
  const me = await dataOf(api.GET('/admin/v1/me')).catch((error: Error) =>
    hasStatus(error, 401) ? null : Promise.reject(error),
  );
  // Another tab may have signed out, or switched to another role.
  if (identityOf(me) !== identityOf(queryClient.getQueryData<Me | null>(ME))) switchSession(me);
  else setSession(me);
  return me;
}

function identityOf(me: Me | null | undefined): string {
  return `${me?.csrf_token} ${me?.role} ${me?.team}`;
}
