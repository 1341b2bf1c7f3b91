import { useQuery } from '@tanstack/react-query';
import { lazy, type ComponentType, type ReactNode } from 'react';
import { api } from '../api/client';
import { Failed, Loading } from './states';

const EARLIER = new Error(
  'The gateway was down, or has been upgraded since this tab was opened. Trying again reloads the tab.',
);

/** Returns a component whose code is fetched when it is first shown, and which says so if that fails. */
export function onDemand<Props>(load: () => Promise<ComponentType<Props>>): ComponentType<Props> {
  return lazy(async () => ({ default: await load().catch((): ComponentType<Props> => NotFetched) }));
}

/**
 * A browser may remember that a script could not be fetched, so only a reload is sure to fetch it again. The gateway
 * must respond first, or the reload would replace the console with the browser's own error page.
 */
function NotFetched(): ReactNode {
  const { data: outage, refetch } = useQuery({
    queryKey: ['outage'],
    queryFn: () =>
      api.GET('/admin/v1/sign-in').then(
        () => null,
        (error: Error) => error,
      ),
    gcTime: 0,
  });
  const retry = async (): Promise<void> => {
    if ((await refetch()).data === null) location.reload();
  };
  return outage === undefined ? <Loading /> : <Failed error={outage ?? EARLIER} retry={retry} />;
}
