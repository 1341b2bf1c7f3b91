import { Checkbox, NativeSelect, NumberInput, SimpleGrid, TagsInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useModels } from '../api/lists';
import type { GrantDraft } from './grant-draft';
import { LIMITS } from './limits';

interface Props {
  readonly draft: GrantDraft;
  readonly set: (changes: Partial<GrantDraft>) => void;
  readonly allModelsLabel: string;
}

const PERIODS = Object.entries({ day: 'Each day', week: 'Each week', month: 'Each month', total: 'In all' });

export function GrantFields({ draft, set, allModelsLabel }: Props): ReactNode {
  const known = useModels().data?.map(({ name }) => name);
  return (
    <>
      <Checkbox
        label={allModelsLabel}
        checked={draft.allModels}
        onChange={() => set({ allModels: !draft.allModels })}
      />
      {!draft.allModels && (
        <TagsInput
          label="Models"
          description="Names, or patterns such as openai/*. With none, it can call no model."
          data={known}
          value={draft.models}
          onChange={(models) => set({ models })}
        />
      )}
      <SimpleGrid cols={2} spacing={12}>
        <NumberInput
          label="Budget in dollars"
          placeholder="No budget"
          thousandSeparator=","
          value={draft.usd}
          onChange={(usd) => set({ usd })}
        />
        <NativeSelect
          label="Budget period"
          data={PERIODS.map(([value, label]) => ({ value, label }))}
          value={draft.period}
          onChange={({ currentTarget }) => set({ period: currentTarget.value as GrantDraft['period'] })}
        />
      </SimpleGrid>
      <SimpleGrid cols={{ base: 2, xs: 3 }} spacing={12}>
        {LIMITS.map(({ name, label }) => (
          <NumberInput
            key={name}
            label={label}
            placeholder="No limit"
            allowDecimal={false}
            thousandSeparator=","
            value={draft[name]}
            onChange={(value) => set({ [name]: value })}
          />
        ))}
      </SimpleGrid>
      <TagsInput
        label="Guardrails"
        description="pii, secrets, or names from the config."
        value={draft.guardrails}
        onChange={(guardrails) => set({ guardrails })}
      />
      <Checkbox
        label="Block all its requests"
        checked={draft.blocked}
        onChange={() => set({ blocked: !draft.blocked })}
      />
    </>
  );
}
