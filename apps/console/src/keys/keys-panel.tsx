import type { ReactNode } from 'react';
import { DialogButton } from '../components/buttons';
import { Panel } from '../components/panel';
import { Empty } from '../components/states';
import { mayCreateKeys, useMe } from '../sign-in/me';
import type { KeyOwners } from './key-form';
import { KeyTable } from './key-table';
import { NewKey } from './new-key';

/** Lists the keys of a team, a user or a member, on its page. With no owners, it lists a member's own. */
export function KeysPanel(owners: KeyOwners): ReactNode {
  const create = mayCreateKeys(useMe()) && (
    <DialogButton label="New key">{(close) => <NewKey {...owners} onClose={close} />}</DialogButton>
  );
  return (
    <Panel title="Keys" aside={create} flush>
      <KeyTable {...owners} empty={<Empty title="No keys yet" />} />
    </Panel>
  );
}
