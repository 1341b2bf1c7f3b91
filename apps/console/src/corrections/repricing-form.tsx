import { Button, SimpleGrid } from '@mantine/core';
import { useSetState } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../api/client';
import { useModels } from '../api/lists';
import { refresh } from '../api/query-client';
import { useAction } from '../api/use-action';
import { onFirstClick } from '../components/on-first-click';
import { dayAfter } from '../filters/ranges';
import { SuggestField } from '../input/choice-fields';
import { DayField } from '../input/day-field';
import { FieldError } from '../input/field-error';
import { checkDay } from '../input/read-day';
import { TextField } from '../input/text-field';
import { FormDialog } from '../components/dialog';
import { DryRun } from './dry-run';
import type { Repricing } from './repricing-status';

type Draft = Record<'first' | 'last' | 'model' | 'reason', string>;

/** A repricing can be applied only after a dry run of exactly the same fields. */
export function RepricingForm({ onClose }: { readonly onClose: () => void }): ReactNode {
  const models = useModels().data?.flatMap(({ name, targets }) => [name, ...targets.map(({ model }) => model)]) ?? [];
  const today = new Date().toISOString();
  const [draft, set] = useSetState<Draft>({
    first: `${today.slice(0, 8)}01`,
    last: today.slice(0, 10),
    model: '',
    reason: '',
  });
  const start = async (dry_run: boolean): Promise<Repricing> =>
    dataOf(api.POST('/admin/v1/repricings', { body: { ...toBody(draft), dry_run } }));
  const dryRun = useAction(() => start(true));
  const apply = useAction(async () => (await start(false), onClose(), refresh()), { once: true });
  const edit = (changes: Partial<Draft>): void => (set(changes), dryRun.reset());
  const action = {
    mutate: dryRun.mutate,
    isPending: dryRun.isPending || apply.isPending,
    error: dryRun.error ?? apply.error,
  };
  return (
    <FormDialog title="New repricing" size={560} submitLabel="Dry run" action={action} onClose={onClose}>
      <SimpleGrid cols={{ base: 2, xs: 3 }} spacing={12}>
        <DayField label="First day (UTC)" required value={draft.first} onChange={(first) => edit({ first })} />
        <DayField label="Last day (UTC)" required value={draft.last} onChange={(last) => edit({ last })} />
        <SuggestField
          label="Model"
          placeholder="All models"
          data={[...new Set(models)].filter((name) => !name.includes('*'))}
          value={draft.model}
          onChange={(model) => edit({ model })}
        />
      </SimpleGrid>
      <TextField
        label="Reason"
        data-autofocus
        required
        maxLength={1000}
        value={draft.reason}
        onChange={(reason) => edit({ reason })}
      />
      <div role="status">
        {dryRun.data ? (
          <DryRun key={dryRun.data.id} started={dryRun.data}>
            <Button aria-busy={apply.isPending} onClick={onFirstClick(apply.mutate)}>
              Apply the new prices
            </Button>
          </DryRun>
        ) : (
          <p className="dim">
            {dryRun.isPending
              ? 'The dry run has started.'
              : "A dry run shows what today's prices would change, and changes nothing."}
          </p>
        )}
      </div>
    </FormDialog>
  );
}

function toBody({ first, last, model, reason }: Draft): Schemas['NewRepricing'] {
  checkDay('First day', first);
  checkDay('Last day', last);
  if (last < first) throw new FieldError('Last day', 'The last day is before the first day.');
  return { from: first, to: dayAfter(last), model: model.trim() || undefined, reason: reason.trim() };
}
