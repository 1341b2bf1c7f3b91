import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import type { Schemas } from '../api/client';
import { exactUsd } from '../format/numbers';
import { Notice } from '../components/indicators';
import { Page } from '../components/page';
import { QueryView } from '../components/states';
import { useMe } from '../sign-in/me';
import { GatewayChanges } from './gateway-changes';
import { CostPanel } from './cost-panel';
import { LoggedContent } from './logged-content';
import { Outcome } from './outcome';
import { RequestDetails } from './request-details';
import { CallStats, RequestStats } from './request-stats';
import { Timeline } from './timeline';
import { mayReadContent } from './use-content';
import { useRequest } from './use-request';

/** An id that is still unknown after 3 seconds is reported as not found. */
const MAX_RETRIES = 6;

export function RequestPage(): ReactNode {
  const { id = '' } = useParams();
  const me = useMe();
  const query = useRequest(id, MAX_RETRIES);
  return (
    <Page
      title={query.data?.model || 'Request'}
      parent={{ title: 'Requests', to: '/requests' }}
      badges={query.data && <Outcome request={query.data} />}
    >
      <QueryView query={query}>
        {(request) => (
          <>
            {request.error !== null && (
              <Notice tone={request.outcome === 'error' ? 'bad' : 'plain'}>
                <code>{request.error_code}</code> · {request.error}
              </Notice>
            )}
            {request.repricing_id !== undefined && <Repriced request={request} />}
            {request.endpoint === 'mcp' ? <CallStats request={request} /> : <RequestStats request={request} />}
            <Timeline request={request} />
            <div className="grid pair">
              <CostPanel request={request} />
              <RequestDetails request={request} />
            </div>
            <GatewayChanges request={request} />
            {mayReadContent(me, request) && <LoggedContent id={id} isMcp={request.endpoint === 'mcp'} />}
          </>
        )}
      </QueryView>
    </Page>
  );
}

function Repriced({ request }: { readonly request: Schemas['RequestView'] }): ReactNode {
  const { original_cost_usd: original, original_unpriced, cost_usd } = request;
  const before =
    original == null
      ? 'with no price'
      : `at ${exactUsd(original)}${original_unpriced ? ', with some of its usage unpriced' : ''}`;
  return (
    <Notice tone="info">{`This request was first recorded ${before}. A repricing corrected its cost to ${exactUsd(cost_usd)}.`}</Notice>
  );
}
