import { Checkbox, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { SelectFilter, TeamFilter } from '../filters/controls';
import { BOOLEAN_VALUES, UrlCheck, isOn } from '../filters/url-check';
import { useUrlState } from '../filters/use-url-state';
import { UserFilter } from '../users/user-field';
import { NewButton } from '../components/buttons';
import { Page } from '../components/page';
import { Panel } from '../components/panel';
import { Empty } from '../components/states';
import { mayCreateKeys, useMe } from '../sign-in/me';
import { CHOICE_NAMES, KEY_CHOICES } from './key-list';
import { KeyTable } from './key-table';
import { NewKey } from './new-key';
import { SecretSafeFilter } from './secret-safe-filter';

const PARAMETERS = ['team', 'user', 'search', ...CHOICE_NAMES, 'revoked', 'dialog'] as const;
const LABELS = { expires: 'Expiry', used: 'Last use', budget: 'Budget used', sort: 'Order' };
const ALLOWED = Object.fromEntries(CHOICE_NAMES.map((name) => [name, Object.keys(KEY_CHOICES[name]).filter(Boolean)]));

export function KeysPage(): ReactNode {
  const mayManage = mayCreateKeys(useMe());
  const [{ revoked, dialog, ...filter }, setUrl] = useUrlState(PARAMETERS);
  const { team, user, search } = filter;
  const empty = Object.keys(filter).some((name) => name !== 'sort') ? (
    <Empty title="No key matches" />
  ) : (
    <Empty title="No keys yet">Give each application a key of its own, with its own limits and budget.</Empty>
  );
  return (
    <Page title="Keys" actions={mayManage && <NewButton onClick={() => setUrl({ dialog: 'new' })}>New key</NewButton>}>
      <Group gap={8} className="filters">
        <SecretSafeFilter label="Search" value={search} onChange={(value) => setUrl({ search: value })} />
        <TeamFilter value={team} onChange={(value) => setUrl({ team: value })} />
        <UserFilter value={user} onChange={(value) => setUrl({ user: value })} />
        {CHOICE_NAMES.map((name) => (
          <SelectFilter
            key={name}
            label={LABELS[name]}
            value={filter[name]}
            onChange={(value) => setUrl({ [name]: value })}
            options={Object.entries(KEY_CHOICES[name]).map(([value, [label]]) => [value, label])}
          />
        ))}
        <Checkbox
          ml={4}
          label="Show revoked"
          checked={isOn(revoked)}
          onChange={() => setUrl({ revoked: isOn(revoked) ? undefined : '1' })}
        />
      </Group>
      <Panel flush>
        <UrlCheck names={PARAMETERS} choices={{ ...ALLOWED, revoked: BOOLEAN_VALUES }}>
          <KeyTable {...filter} hasBulkActions={mayManage} withRevoked={isOn(revoked)} empty={empty} />
        </UrlCheck>
      </Panel>
      {dialog === 'new' && mayManage && (
        <NewKey team={team} user={user} onClose={() => setUrl({ dialog: undefined })} />
      )}
    </Page>
  );
}
