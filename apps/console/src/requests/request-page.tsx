import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import type { Schemas } from '../api/client';
import { count, duration, exactUsd, smallUsd } from '../format/numbers';
import { Stats } from '../components/details';
import { Notice } from '../components/indicators';
import { Page } from '../components/page';
import { QueryView } from '../components/states';
import { useMe } from '../sign-in/me';
import { GatewayChanges } from './gateway-changes';
import { CostPanel } from './cost-panel';
import { LoggedContent } from './logged-content';
import { RequestDetails } from './request-details';
import { Outcome } from './request-table';
import { Timeline } from './timeline';
import { useRequest } from './use-request';

/** An id that is still unknown after 3 seconds is reported as not found. */
const MAX_RETRIES = 6;

export function RequestPage(): ReactNode {
  const { id = '' } = useParams();
  const { role } = useMe();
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
            {(role === 'admin' || role === 'team_admin') && request.team !== null && (
              <LoggedContent id={id} isMcp={request.endpoint === 'mcp'} />
            )}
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

/** A call to an MCP server has no tokens. */
function CallStats({ request }: { readonly request: Schemas['RequestView'] }): ReactNode {
  const [attempt] = request.attempts;
  return (
    <Stats
      of={{
        Duration: [duration(request.duration_ms), `${duration(request.overhead_ms)} in the gateway`],
        'At the server': [duration(attempt?.duration_ms), attempt ? 'Never retried' : 'Not sent'],
        Cost: [smallUsd(request.cost_usd), request.cost_usd ? "At the tool's price" : 'Nothing billed'],
      }}
    />
  );
}

function RequestStats({ request }: { readonly request: Schemas['RequestView'] }): ReactNode {
  const { attempts, skipped, usage_estimated, unpriced } = request;
  const priced = usage_estimated
    ? 'From estimated usage'
    : request.cost_usd === null
      ? 'Nothing billed'
      : 'From reported usage';
  return (
    <Stats
      of={{
        Duration: [duration(request.duration_ms), `${duration(request.overhead_ms)} in the gateway`],
        'First token': [duration(request.first_token_ms), request.stream ? 'Streamed' : 'Not streamed'],
        Attempts: [count(attempts.length), `${skipped.length} skipped`],
        'Input tokens': [count(request.input_tokens), `${count(request.cache_read_tokens ?? 0)} cached`],
        'Output tokens': [count(request.output_tokens), `${count(request.reasoning_tokens ?? 0)} reasoning`],
        Cost: [smallUsd(request.cost_usd), unpriced ? 'Some of it has no price' : priced],
      }}
    />
  );
}
