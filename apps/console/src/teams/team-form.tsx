import { Checkbox, SimpleGrid, TextInput } from '@mantine/core';
import { useSetState } from '@mantine/hooks';
import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { api, type Schemas } from '../api/client';
import { refresh } from '../api/query-client';
import { changed, toDraft, toInput } from '../policies/policy-draft';
import { PolicyFields } from '../policies/policy-fields';
import { NumberField } from '../input/number-field';
import { numberText, readNumber, type NumberRule } from '../input/read-number';
import { FormDialog } from '../components/dialog';

const WEIGHT: NumberRule = { label: 'Weight in queues', kind: 'whole', min: 1, max: 1000 };

/** Edits the `existing` team. Without one, the form creates a team and goes to its page. */
export function TeamForm({
  existing,
  onClose,
}: {
  readonly existing?: Schemas['TeamView'];
  readonly onClose: () => void;
}): ReactNode {
  const navigate = useNavigate();
  const [initial] = useState({
    ...toDraft(existing),
    name: existing?.name ?? '',
    weight: numberText(existing?.weight),
    logs: existing?.log_content ?? false,
  });
  const [draft, set] = useSetState(initial);
  const toBody = (from: typeof draft): Schemas['TeamChange'] => ({
    ...toInput(from),
    weight: readNumber(from.weight, WEIGHT),
    log_content: from.logs,
  });
  const save = useMutation({
    mutationFn: async () => {
      const [name, body] = [draft.name.trim(), changed(toBody(initial), toBody(draft))];
      if (existing === undefined) await api.POST('/admin/v1/teams', { body: { ...body, name } });
      else await api.PATCH('/admin/v1/teams/{name}', { params: { path: { name } }, body });
      return existing === undefined ? navigate(`/teams/${encodeURIComponent(name)}`, { replace: true }) : onClose();
    },
    onSuccess: refresh,
  });
  return (
    <FormDialog
      title={existing ? `Edit ${existing.name}` : 'New team'}
      size={560}
      submitLabel={existing ? 'Save' : 'Create team'}
      action={save}
      onClose={onClose}
    >
      <SimpleGrid cols={2} spacing={12}>
        <TextInput
          label="Name"
          description="It cannot be changed later."
          data-autofocus
          required
          readOnly={existing !== undefined}
          maxLength={64}
          value={draft.name}
          onChange={({ currentTarget }) => set({ name: currentTarget.value })}
        />
        <NumberField
          rule={WEIGHT}
          description="Its share of a provider's quota."
          placeholder="1"
          value={draft.weight}
          onChange={(value) => set({ weight: value })}
        />
      </SimpleGrid>
      <PolicyFields draft={draft} set={set} allModelsLabel="All models" />
      <Checkbox label="Store prompts and responses" checked={draft.logs} onChange={() => set({ logs: !draft.logs })} />
    </FormDialog>
  );
}
