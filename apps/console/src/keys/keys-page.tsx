import { Button, Checkbox, Group } from '@mantine/core';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useKeys } from '../api/lists';
import { TeamFilter, TextFilter } from '../filters/controls';
import { BOOLEAN_VALUES, UrlCheck, isOn } from '../filters/url-check';
import { useUrlState } from '../filters/use-url-state';
import { Page } from '../components/page';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';
import { useMe } from '../sign-in/me';
import { KeyTable } from './key-table';
import { NewKey } from './new-key';

const PARAMETERS = ['team', 'search', 'revoked', 'dialog'] as const;

export function KeysPage(): ReactNode {
  const mayManage = useMe().role !== 'viewer';
  const [{ team, search = '', revoked, dialog }, setUrl] = useUrlState(PARAMETERS);
  const query = useKeys(team, isOn(revoked));
  const create = mayManage && (
    <Button leftSection={<Plus size={14} aria-hidden />} onClick={() => setUrl({ dialog: 'new' })}>
      New key
    </Button>
  );
  return (
    <Page title="Keys" actions={create}>
      <Group gap={8} className="filters">
        <TextFilter label="Search" value={search} onChange={(value) => setUrl({ search: value })} />
        <TeamFilter value={team} onChange={(value) => setUrl({ team: value })} />
        <Checkbox
          ml={4}
          label="Show revoked"
          checked={isOn(revoked)}
          onChange={() => setUrl({ revoked: isOn(revoked) ? undefined : '1' })}
        />
      </Group>
      <Panel flush>
        <UrlCheck names={PARAMETERS} choices={{ revoked: BOOLEAN_VALUES }}>
          <QueryView query={query}>
            {(keys) => {
              const found = keys.filter(({ id, name, hint }) =>
                `${id} ${name} ${hint ?? ''}`.toLowerCase().includes(search.toLowerCase()),
              );
              if (found.length > 0) return <KeyTable keys={found} />;
              if (search || team) return <Empty title="No key matches" />;
              return (
                <Empty title="No keys yet">
                  Give each application a key of its own, with its own limits and budget.
                </Empty>
              );
            }}
          </QueryView>
        </UrlCheck>
      </Panel>
      {dialog === 'new' && mayManage && <NewKey team={team} onClose={() => setUrl({ dialog: undefined })} />}
    </Page>
  );
}
