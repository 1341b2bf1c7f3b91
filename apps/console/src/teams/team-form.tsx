import { Checkbox, SimpleGrid } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, type Schemas } from '../api/client';
import { accountPath } from '../policies/kinds';
import { PolicyDialog } from '../policies/policy-dialog';
import { usePolicyDraft } from '../policies/policy-draft';
import { PolicyFields } from '../policies/policy-fields';
import { NumberField } from '../input/number-field';
import { numberText, readNumber, type NumberRule } from '../input/read-number';
import { TextField } from '../input/text-field';

const WEIGHT: NumberRule = { label: 'Weight in queues', kind: 'whole', min: 1, max: 1000 };
const HISTORY: NumberRule = { label: 'Days of Responses history', kind: 'whole', min: 1, max: 3650 };

/** Edits the `existing` team. Without one, the form creates a team and goes to its page. */
export function TeamForm({
  existing,
  onClose,
}: {
  readonly existing?: Schemas['TeamView'];
  readonly onClose: () => void;
}): ReactNode {
  const { draft, set, changes } = usePolicyDraft(
    existing,
    {
      name: existing?.name ?? '',
      weight: numberText(existing?.weight),
      logs: existing?.log_content ?? false,
      days: numberText(existing?.history_days),
    },
    ({ weight, logs, days }) => ({
      weight: readNumber(weight, WEIGHT),
      log_content: logs,
      history_days: readNumber(days, HISTORY),
    }),
  );
  const save = async (if_version: number | undefined): Promise<string | void> => {
    const [name, body] = [draft.name.trim(), changes()];
    if (existing)
      return void (await api.PATCH('/admin/v1/teams/{name}', {
        params: { path: { name } },
        body: { ...body, if_version },
      }));
    await api.POST('/admin/v1/teams', { body: { ...body, name } });
    return accountPath('team', name);
  };
  return (
    <PolicyDialog name={existing?.name} noun="team" existing={existing} save={save} onClose={onClose}>
      <SimpleGrid cols={2} spacing={12}>
        <TextField
          label="Name"
          description="It cannot be changed later."
          data-autofocus
          required
          readOnly={existing !== undefined}
          maxLength={64}
          value={draft.name}
          onChange={(name) => set({ name })}
        />
        <NumberField
          rule={WEIGHT}
          description="Its share of a provider's quota."
          placeholder="1"
          value={draft.weight}
          onChange={(weight) => set({ weight })}
        />
      </SimpleGrid>
      <PolicyFields kind="team" draft={draft} set={set} />
      <NumberField
        rule={HISTORY}
        description="Keeps the Responses API's conversations in the database, as plain text."
        placeholder="Only in memory"
        value={draft.days}
        onChange={(days) => set({ days })}
      />
      <Checkbox label="Store prompts and responses" checked={draft.logs} onChange={() => set({ logs: !draft.logs })} />
    </PolicyDialog>
  );
}
