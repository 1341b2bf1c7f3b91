import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Schemas } from '../api/client';
import { fullTime } from '../format/times';
import { useKeyName } from '../keys/key-names';
import { serverOf } from '../mcp/ledger-names';
import { AccountLink } from '../policies/account-link';
import { UserLink } from '../users/user-name';
import { DetailList } from '../components/details';
import { Tags } from '../components/indicators';
import { Panel } from '../components/panel';

export function RequestDetails({ request }: { readonly request: Schemas['RequestView'] }): ReactNode {
  const { id, key_id, user, team, end_user, tags, cache, cache_similarity, parent_id, units } = request;
  const keyName = useKeyName(key_id);
  const server = serverOf(request.attempts[0]?.provider ?? '');
  return (
    <Panel title="Details">
      <DetailList
        of={{
          Id: <code>{id}</code>,
          Time: fullTime(request.time),
          Endpoint: request.endpoint,
          'MCP server': server && (
            <Link className="link" to={`/mcp/${server}`}>
              {server}
            </Link>
          ),
          Key:
            keyName === undefined ? (
              key_id
            ) : (
              <AccountLink kind="key" id={key_id}>
                {keyName}
              </AccountLink>
            ),
          User: user && <UserLink id={user} />,
          Team: team && <AccountLink kind="team" id={team} />,
          Customer: end_user && <AccountLink kind="customer" id={end_user} team={team} />,
          Tags: tags.length > 0 && <Tags names={tags} />,
          "Client's id": request.client_request_id,
          Matched: request.endpoint !== 'mcp' && request.model_pattern,
          Cache: cache_similarity === null ? cache : `hit by meaning, similarity ${cache_similarity}`,
          Used:
            units &&
            Object.entries(units)
              .map(([unit, amount]) => `${amount} ${unit}`)
              .join(', '),
          'Parent request': parent_id && (
            <Link className="link" to={`/requests/${parent_id}`}>
              {parent_id}
            </Link>
          ),
          Object: request.object_id,
        }}
      />
    </Panel>
  );
}
