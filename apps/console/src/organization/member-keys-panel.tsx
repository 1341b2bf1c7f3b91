import { SimpleGrid } from '@mantine/core';
import { useSetState } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import { api, type Schemas } from '../api/client';
import { plural } from '../format/numbers';
import { NumberField } from '../input/number-field';
import { numberText, readNumber, type NumberRule } from '../input/read-number';
import { PolicyDialog } from '../policies/policy-dialog';
import { changed } from '../policies/policy-draft';
import { DialogButton } from '../components/buttons';
import { DetailList } from '../components/details';
import { Panel } from '../components/panel';
import { useMe } from '../sign-in/me';

const KEYS: NumberRule = { label: 'Keys at once', kind: 'whole', min: 0, max: 100 };
const DAYS: NumberRule = { label: 'Longest lifetime in days', kind: 'whole', min: 1, max: 3650 };

interface Props {
  readonly organization: Schemas['OrganizationView'];
}

/** Shows the limits on the keys that members create for themselves. */
export function MemberKeysPanel({ organization }: Props): ReactNode {
  const { member_max_keys: keys, member_max_key_days: days, source } = organization;
  const edit = useMe().role === 'admin' && source === 'api' && (
    <DialogButton label="Edit key limits">
      {(close) => <MemberKeysForm organization={organization} onClose={close} />}
    </DialogButton>
  );
  return (
    <Panel title="Keys that members create" aside={edit}>
      <DetailList
        of={{
          'Each member': keys === 0 ? 'Can create no keys' : `Up to ${plural(keys, 'key')} at once`,
          'Longest lifetime': plural(days, 'day'),
        }}
      />
    </Panel>
  );
}

function MemberKeysForm({ organization, onClose }: Props & { readonly onClose: () => void }): ReactNode {
  const [initial] = useState({
    keys: numberText(organization.member_max_keys),
    days: numberText(organization.member_max_key_days),
  });
  const [draft, set] = useSetState(initial);
  const toBody = ({ keys, days }: typeof draft): Schemas['OrganizationChange'] => ({
    member_max_keys: readNumber(keys, KEYS),
    member_max_key_days: readNumber(days, DAYS),
  });
  const save = async (if_version: number | undefined): Promise<void> =>
    void (await api.PATCH('/admin/v1/organization', {
      body: { ...changed(toBody(initial), toBody(draft)), if_version },
    }));
  return (
    <PolicyDialog
      name="the limits on members' keys"
      noun="organization"
      existing={organization}
      save={save}
      onClose={onClose}
    >
      <SimpleGrid cols={2} spacing={12}>
        <NumberField
          rule={KEYS}
          required
          description="With 0, members can only use sluice login."
          value={draft.keys}
          onChange={(keys) => set({ keys })}
        />
        <NumberField
          rule={DAYS}
          required
          description="Existing keys keep their expiry."
          value={draft.days}
          onChange={(days) => set({ days })}
        />
      </SimpleGrid>
    </PolicyDialog>
  );
}
