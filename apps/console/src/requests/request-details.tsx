import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Schemas } from '../api/client';
import { pathWith } from '../filters/use-url-state';
import { fullTime } from '../format/times';
import { useKeyNames } from '../keys/use-key-names';
import { DetailList } from '../components/details';
import { Tags } from '../components/indicators';
import { Panel } from '../components/panel';

export function RequestDetails({ request }: { readonly request: Schemas['RequestView'] }): ReactNode {
  const { id, key_id, team, end_user, tags, cache, cache_similarity, parent_id, units } = request;
  const keyName = useKeyNames().get(key_id);
  const link = (to: string, text: string): ReactNode => (
    <Link className="link" to={to}>
      {text}
    </Link>
  );
  return (
    <Panel title="Details">
      <DetailList
        of={{
          Id: <code>{id}</code>,
          Time: fullTime(request.time),
          Endpoint: request.endpoint,
          Key: keyName === undefined ? key_id : link(`/keys/${encodeURIComponent(key_id)}`, keyName),
          Team: team && link(`/teams/${encodeURIComponent(team)}`, team),
          'End user': end_user && link(pathWith('/requests', { end_user }), end_user),
          Tags: tags.length > 0 && <Tags names={tags} />,
          "Client's id": request.client_request_id,
          Matched: request.model_pattern,
          Cache: cache_similarity === null ? cache : `hit by meaning, similarity ${cache_similarity}`,
          Used:
            units &&
            Object.entries(units)
              .map(([unit, amount]) => `${amount} ${unit}`)
              .join(', '),
          'Parent request': parent_id && link(`/requests/${parent_id}`, parent_id),
          Object: request.object_id,
        }}
      />
    </Panel>
  );
}
