import { useEffect, useRef, type ReactNode } from 'react';
import { Link, Navigate, useParams, useSearchParams } from 'react-router';
import { api, dataOf } from '../api/client';
import { useAction } from '../api/use-action';
import { Page } from '../components/page';

/**
 * The authorization server sends the browser here. The session's cookie is not sent with a navigation from another
 * site, so this page passes the response on in a request of its own.
 */
export function ConnectionCallbackPage(): ReactNode {
  const { server = '' } = useParams();
  const [query] = useSearchParams();
  const { mutate, data, error } = useAction(() => {
    const [state = '', code, iss, refusal] = ['state', 'code', 'iss', 'error'].map(
      (name) => query.get(name) ?? undefined,
    );
    const body = { state, code, iss, error: refusal };
    return dataOf(api.POST('/admin/v1/mcp-connections/{server}/finish', { params: { path: { server } }, body }));
  });
  // A state works only once, so a second request would report a failure after a success.
  const isSent = useRef(false);
  useEffect(() => {
    if (!isSent.current) mutate();
    isSent.current = true;
  }, [mutate]);
  if (data !== undefined) return <Navigate to="/connections" replace />;
  return (
    <Page title={error ? 'Not connected' : 'Connecting'} parent={{ title: 'Connections', to: '/connections' }}>
      {error && (
        <p role="alert">
          {error.message} <Link to="/connections">Back to your connections</Link>
        </p>
      )}
    </Page>
  );
}
