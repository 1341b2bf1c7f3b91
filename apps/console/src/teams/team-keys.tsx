import { Button } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { useKeys } from '../api/lists';
import { KeyTable } from '../keys/key-table';
import { NewKey } from '../keys/new-key';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';
import { useMe } from '../sign-in/me';

export function TeamKeys({ team }: { readonly team: string }): ReactNode {
  const [isAdding, setAdding] = useState(false);
  const query = useKeys(team);
  const create = useMe().role !== 'viewer' && (
    <Button variant="default" onClick={() => setAdding(true)}>
      New key
    </Button>
  );
  return (
    <Panel title="Keys" aside={create} flush>
      <QueryView query={query}>
        {(keys) =>
          keys.length === 0 ? <Empty title="This team has no keys" /> : <KeyTable keys={keys} withTeam={false} />
        }
      </QueryView>
      {isAdding && <NewKey team={team} onClose={() => setAdding(false)} />}
    </Panel>
  );
}
