import { Checkbox, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { TeamFilter, TextFilter } from '../filters/controls';
import { BOOLEAN_VALUES, UrlCheck, isOn } from '../filters/url-check';
import { useUrlState } from '../filters/use-url-state';
import { UserFilter } from '../users/user-field';
import { NewButton } from '../components/buttons';
import { Page } from '../components/page';
import { Panel } from '../components/panel';
import { Empty } from '../components/states';
import { mayCreateKeys, useMe } from '../sign-in/me';
import { KeyTable } from './key-table';
import { NewKey } from './new-key';

const PARAMETERS = ['team', 'user', 'search', 'revoked', 'dialog'] as const;

export function KeysPage(): ReactNode {
  const mayManage = mayCreateKeys(useMe());
  const [{ team, user, search, revoked, dialog }, setUrl] = useUrlState(PARAMETERS);
  const empty =
    (search ?? team ?? user) ? (
      <Empty title="No key matches" />
    ) : (
      <Empty title="No keys yet">Give each application a key of its own, with its own limits and budget.</Empty>
    );
  return (
    <Page title="Keys" actions={mayManage && <NewButton onClick={() => setUrl({ dialog: 'new' })}>New key</NewButton>}>
      <Group gap={8} className="filters">
        <TextFilter label="Search" value={search} onChange={(value) => setUrl({ search: value })} />
        <TeamFilter value={team} onChange={(value) => setUrl({ team: value })} />
        <UserFilter value={user} onChange={(value) => setUrl({ user: value })} />
        <Checkbox
          ml={4}
          label="Show revoked"
          checked={isOn(revoked)}
          onChange={() => setUrl({ revoked: isOn(revoked) ? undefined : '1' })}
        />
      </Group>
      <Panel flush>
        <UrlCheck names={PARAMETERS} choices={{ revoked: BOOLEAN_VALUES }}>
          <KeyTable team={team} user={user} search={search} withRevoked={isOn(revoked)} empty={empty} />
        </UrlCheck>
      </Panel>
      {dialog === 'new' && mayManage && (
        <NewKey team={team} user={user} onClose={() => setUrl({ dialog: undefined })} />
      )}
    </Page>
  );
}
