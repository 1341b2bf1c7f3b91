import { Autocomplete, Group, SimpleGrid, Stack } from '@mantine/core';
import { useRef, useState, type ReactNode } from 'react';
import { TextButton } from '../components/buttons';
import { SelectField } from '../input/choice-fields';
import { DayField } from '../input/day-field';
import { useFieldError } from '../input/form-errors';
import { NumberField } from '../input/number-field';
import { AMOUNT, INCREASE, toBudgetDraft, type BudgetDraft } from './budget-draft';
import { budgetText } from './budgets';
import type { PolicyDraft } from './policy-draft';

const PERIODS = Object.entries({ day: 'Each day', week: 'Each week', month: 'Each month', total: 'In all' });
const MAX_EXTRA_BUDGETS = 20;

interface Props {
  readonly value: BudgetDraft;
  readonly onChange: (budget: BudgetDraft) => void;
  readonly placeholder?: string;
  readonly autoFocus?: boolean;
  /** The name by which an error refers to this whole budget. */
  readonly name?: string;
  /** The models to suggest. If this is absent, the budget cannot be for one model. */
  readonly models?: readonly string[];
  /** More buttons for the row under the fields. */
  readonly children?: ReactNode;
}

/** The fields of one budget. */
export function BudgetFields({
  value,
  onChange,
  placeholder = 'No budget',
  autoFocus,
  name,
  models,
  children,
}: Props): ReactNode {
  const set = (changes: Partial<BudgetDraft>): void => onChange({ ...value, ...changes });
  const [isToggled, setToggled] = useState(false);
  const error = useFieldError(name);
  const { increase } = value;
  return (
    <Stack gap={6}>
      <SimpleGrid cols={{ base: 2, xs: models ? 3 : 2 }} spacing={12}>
        <NumberField
          rule={AMOUNT}
          error={error}
          placeholder={placeholder}
          autoFocus={autoFocus}
          value={value.usd}
          onChange={(usd) => set({ usd })}
        />
        <SelectField
          label="Budget period"
          data={PERIODS.map(([period, label]) => ({ value: period, label }))}
          value={value.period}
          onChange={(choice) => set({ period: choice as BudgetDraft['period'] })}
        />
        {models && (
          <Autocomplete
            label="For the model"
            placeholder="Any model"
            data={models}
            limit={100}
            value={value.model}
            onChange={(model) => set({ model })}
          />
        )}
        {increase && (
          <>
            <NumberField
              rule={INCREASE}
              autoFocus={isToggled}
              value={increase.usd}
              onChange={(usd) => set({ increase: { ...increase, usd } })}
            />
            <DayField
              label="Increase ends (UTC)"
              description="At the start of this day."
              value={increase.ends}
              onChange={(ends) => set({ increase: { ...increase, ends } })}
            />
          </>
        )}
      </SimpleGrid>
      <Group gap={4} ml={-7}>
        <TextButton onClick={() => (setToggled(true), set({ increase: increase ? null : { usd: '', ends: '' } }))}>
          {increase ? 'Remove the increase' : 'Add a temporary increase'}
        </TextButton>
        {children}
      </Group>
    </Stack>
  );
}

interface ListProps {
  readonly draft: PolicyDraft;
  readonly set: (changes: Partial<PolicyDraft>) => void;
  readonly models: readonly string[];
}

/** The fields of all of an account's budgets. */
export function BudgetListFields({ draft: { budget, budgets, defaultBudget }, set, models }: ListProps): ReactNode {
  const add = useRef<HTMLButtonElement>(null);
  return (
    <>
      <div role="group" aria-label="Budget 1">
        <BudgetFields
          value={budget}
          placeholder={defaultBudget && `Default: ${budgetText(defaultBudget)}`}
          onChange={(next) => set({ budget: next })}
        >
          <TextButton
            ref={add}
            onClick={() => budgets.length < MAX_EXTRA_BUDGETS && set({ budgets: [...budgets, toBudgetDraft()] })}
          >
            {budgets.length < MAX_EXTRA_BUDGETS
              ? 'Add another budget'
              : `The limit is ${MAX_EXTRA_BUDGETS + 1} budgets`}
          </TextButton>
        </BudgetFields>
      </div>
      {budgets.map((extra, i) => (
        <fieldset key={i} className="fields">
          <legend>Budget {i + 2}</legend>
          <BudgetFields
            name={`Budget ${i + 2}`}
            value={extra}
            models={models}
            placeholder=""
            autoFocus={extra.saved === undefined}
            onChange={(next) => set({ budgets: budgets.with(i, next) })}
          >
            <TextButton onClick={() => (add.current?.focus(), set({ budgets: budgets.toSpliced(i, 1) }))}>
              Remove this budget
            </TextButton>
          </BudgetFields>
        </fieldset>
      ))}
    </>
  );
}
