import { Checkbox, SimpleGrid, TextInput } from '@mantine/core';
import { useSetState } from '@mantine/hooks';
import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { api, type Schemas } from '../api/client';
import { refresh } from '../api/query-client';
import { changed, toDraft, toInput } from '../grants/grant-draft';
import { GrantFields } from '../grants/grant-fields';
import { NumberField } from '../input/number-field';
import { numberText, readNumber, type NumberRule } from '../input/read-number';
import { FormDialog } from '../parts/dialog';

const WEIGHT: NumberRule = { label: 'Weight in queues', kind: 'whole', min: 1, max: 1000 };

/** With no `old`, it makes a team and goes to its page. */
export function TeamForm({
  old,
  onClose,
}: {
  readonly old?: Schemas['TeamView'];
  readonly onClose: () => void;
}): ReactNode {
  const navigate = useNavigate();
  const [first] = useState({
    ...toDraft(old),
    name: old?.name ?? '',
    weight: numberText(old?.weight),
    logs: old?.log_content ?? false,
  });
  const [draft, set] = useSetState(first);
  const toBody = (from: typeof draft): Schemas['TeamChange'] => ({
    ...toInput(from),
    weight: readNumber(from.weight, WEIGHT),
    log_content: from.logs,
  });
  const save = useMutation({
    mutationFn: async () => {
      const [name, body] = [draft.name.trim(), changed(toBody(first), toBody(draft))];
      if (old === undefined) await api.POST('/admin/v1/teams', { body: { ...body, name } });
      else await api.PATCH('/admin/v1/teams/{name}', { params: { path: { name } }, body });
      return old === undefined ? navigate(`/teams/${encodeURIComponent(name)}`, { replace: true }) : onClose();
    },
    onSuccess: refresh,
  });
  return (
    <FormDialog
      title={old ? `Edit ${old.name}` : 'New team'}
      size={560}
      verb={old ? 'Save' : 'Create team'}
      action={save}
      onClose={onClose}
    >
      <SimpleGrid cols={2} spacing={12}>
        <TextInput
          label="Name"
          description="It cannot be changed later."
          data-autofocus
          required
          readOnly={old !== undefined}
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
      <GrantFields draft={draft} set={set} allModelsLabel="All models" />
      <Checkbox
        label="Store its prompts and answers"
        checked={draft.logs}
        onChange={() => set({ logs: !draft.logs })}
      />
    </FormDialog>
  );
}
