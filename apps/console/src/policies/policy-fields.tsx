import { Checkbox, SimpleGrid } from '@mantine/core';
import type { ReactNode } from 'react';
import { useModels } from '../api/lists';
import { NamesField } from '../input/names-field';
import { NumberField } from '../input/number-field';
import { BudgetListFields } from './budget-fields';
import { hasDefaults, hasPart, type Kind } from './kinds';
import { LIMITS, limitRule, type LimitsDraft } from './limits';
import type { PolicyDraft } from './policy-draft';
import { ToolFields } from './tool-fields';

interface Props {
  readonly kind: Kind;
  readonly draft: PolicyDraft;
  readonly set: (changes: Partial<PolicyDraft>) => void;
  readonly allModelsLabel?: string;
}

export function PolicyFields({ kind, draft, set, allModelsLabel = 'All models' }: Props): ReactNode {
  const models = useModels().data ?? [];
  const known = models.map(({ name }) => name);
  // A provider's budget is for the provider's own name of a model.
  const served = [...new Set(models.flatMap(({ targets }) => targets.map(({ model }) => model)))].filter(
    (name) => !name.includes('*'),
  );
  return (
    <>
      {hasPart(kind, 'models') && (
        <Checkbox
          label={allModelsLabel}
          checked={draft.allModels}
          onChange={() => set({ allModels: !draft.allModels })}
        />
      )}
      {!draft.allModels && (
        <NamesField
          label="Models"
          description="Names, or patterns such as openai/*. With none, it can call no model."
          known={known}
          value={draft.models}
          onChange={(names) => set({ models: names })}
        />
      )}
      {hasPart(kind, 'tools') && <ToolFields draft={draft} set={set} />}
      <BudgetListFields draft={draft} set={set} models={kind === 'provider' ? served : known} />
      {hasPart(kind, 'limits') && (
        <LimitFields draft={draft} set={set} placeholder={hasDefaults(kind) ? 'The default, if any' : undefined} />
      )}
      {hasPart(kind, 'guardrails') && (
        <NamesField
          label="Guardrails"
          description="pii, secrets, or names from the config."
          value={draft.guardrails}
          onChange={(guardrails) => set({ guardrails })}
        />
      )}
      {hasPart(kind, 'blocked') && (
        <Checkbox
          label="Block all its requests"
          checked={draft.blocked}
          onChange={() => set({ blocked: !draft.blocked })}
        />
      )}
    </>
  );
}

interface LimitProps {
  readonly draft: LimitsDraft;
  readonly set: (changes: Partial<LimitsDraft>) => void;
  readonly placeholder?: string;
}

export function LimitFields({ draft, set, placeholder = 'No limit' }: LimitProps): ReactNode {
  return (
    <SimpleGrid cols={{ base: 2, xs: 3 }} spacing={12}>
      {LIMITS.map(({ name, label }) => (
        <NumberField
          key={name}
          rule={limitRule(label)}
          placeholder={placeholder}
          value={draft[name]}
          onChange={(value) => set({ [name]: value })}
        />
      ))}
    </SimpleGrid>
  );
}
