import { Button } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { useKeys } from '../api/lists';
import { KeyTable } from '../keys/key-table';
import { NewKey } from '../keys/new-key';
import { Panel } from '../parts/panel';
import { Empty, Loaded } from '../parts/states';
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
      <Loaded query={query}>
        {(keys) => (keys.length === 0 ? <Empty title="It has no keys" /> : <KeyTable keys={keys} withTeam={false} />)}
      </Loaded>
      {isAdding && <NewKey team={team} onClose={() => setAdding(false)} />}
    </Panel>
  );
}
