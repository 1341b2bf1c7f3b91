import { Checkbox, NativeSelect, SimpleGrid } from '@mantine/core';
import type { ReactNode } from 'react';
import { useModels } from '../api/lists';
import { NamesField } from '../input/names-field';
import { NumberField } from '../input/number-field';
import type { PolicyDraft } from './policy-draft';
import { BUDGET, LIMITS, limitRule } from './limits';

interface Props {
  readonly draft: PolicyDraft;
  readonly set: (changes: Partial<PolicyDraft>) => void;
  readonly allModelsLabel: string;
}

const PERIODS = Object.entries({ day: 'Each day', week: 'Each week', month: 'Each month', total: 'In all' });

export function PolicyFields({ draft, set, allModelsLabel }: Props): ReactNode {
  const known = useModels().data?.map(({ name }) => name) ?? [];
  return (
    <>
      <Checkbox
        label={allModelsLabel}
        checked={draft.allModels}
        onChange={() => set({ allModels: !draft.allModels })}
      />
      {!draft.allModels && (
        <NamesField
          label="Models"
          description="Names, or patterns such as openai/*. With none, it can call no model."
          known={known}
          value={draft.models}
          onChange={(models) => set({ models })}
        />
      )}
      <SimpleGrid cols={2} spacing={12}>
        <NumberField rule={BUDGET} placeholder="No budget" value={draft.usd} onChange={(usd) => set({ usd })} />
        <NativeSelect
          label="Budget period"
          data={PERIODS.map(([value, label]) => ({ value, label }))}
          value={draft.period}
          onChange={({ currentTarget }) => set({ period: currentTarget.value as PolicyDraft['period'] })}
        />
      </SimpleGrid>
      <SimpleGrid cols={{ base: 2, xs: 3 }} spacing={12}>
        {LIMITS.map(({ name, label }) => (
          <NumberField
            key={name}
            rule={limitRule(label)}
            placeholder="No limit"
            value={draft[name]}
            onChange={(value) => set({ [name]: value })}
          />
        ))}
      </SimpleGrid>
      <NamesField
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
