import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { ApiError, api, dataOf } from '../api/client';
import { ME, become, queryClient } from '../api/query-client';
import { Loaded } from '../parts/states';
import { Shell } from '../shell/shell';
import { MeContext, type Me } from './me';
import { SignInPage } from './sign-in-page';

/** Shows the sign-in page in place of any other, so that a shared URL is still there afterwards. */
export function Gate(): ReactNode {
  const query = useQuery({ queryKey: ME, queryFn: whoAmI });
  const show = (me: Me | null): ReactNode =>
    me === null ? (
      <SignInPage />
    ) : (
      <MeContext value={me}>
        <Shell key={identityOf(me)} />
      </MeContext>
    );
  // The pages say for themselves that the gateway is away.
  return <Loaded query={query.data === undefined ? query : { ...query, error: null }}>{show}</Loaded>;
}

async function whoAmI(): Promise<Me | null> {
  const me = await dataOf(api.GET('/admin/v1/me')).catch((error: Error) =>
    error instanceof ApiError && error.status === 401 ? null : Promise.reject(error),
  );
  // Another tab may have signed out, or taken another seat.
  if (identityOf(me) !== identityOf(queryClient.getQueryData<Me | null>(ME))) become(me);
  return me;
}

function identityOf(me: Me | null | undefined): string {
  return `${me?.csrf_token} ${me?.role} ${me?.team}`;
}
