import { Button, SimpleGrid, Stack } from '@mantine/core';
import { useSetState } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../api/client';
import { useModels } from '../api/lists';
import { refresh } from '../api/query-client';
import { useAction } from '../api/use-action';
import { dayAfter } from '../filters/ranges';
import { count, exactUsd, signedUsd } from '../format/numbers';
import { SuggestField } from '../input/choice-fields';
import { DayField } from '../input/day-field';
import { FieldError } from '../input/field-error';
import { checkDay } from '../input/read-day';
import { TextField } from '../input/text-field';
import { DetailList } from '../components/details';
import { FormDialog } from '../components/dialog';
import { Notice } from '../components/indicators';
import { QueryView } from '../components/states';
import { PROGRESS_MS, RepricingStatus, type Repricing } from './repricing-status';

type Draft = Record<'first' | 'last' | 'model' | 'reason', string>;

const SKIPS: Readonly<Record<keyof Schemas['SkipReasons'], string>> = {
  no_target: 'whose target is no longer in the config',
  ambiguous_target: 'that match several targets with different prices',
  no_price: 'that still have no price',
  usage_incomplete: 'whose price depends on something that was not recorded',
};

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
            {/* The second click of a double click on "Dry run" can land here, and must not apply anything. */}
            <Button aria-busy={apply.isPending} onClick={({ detail }) => detail > 1 || apply.mutate()}>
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

/** Follows a dry run, and shows `children` once it has found something to change. */
function DryRun({ started, children }: { readonly started: Repricing; readonly children: ReactNode }): ReactNode {
  const query = useQuery({
    queryKey: ['repricing', started.id],
    queryFn: () => dataOf(api.GET('/admin/v1/repricings/{id}', { params: { path: { id: started.id } } })),
    initialData: started,
    staleTime: Infinity,
    refetchInterval: ({ state }) => state.data?.status === 'running' && PROGRESS_MS,
  });
  return (
    <QueryView query={query}>
      {(run) => (
        <Notice>
          <Stack gap={12} align="start">
            <DetailList
              of={{
                'Dry run': <RepricingStatus of={run} />,
                Requests: `${count(run.changed_requests)} of ${count(run.requests)} would change`,
                'Newly priced': run.newly_priced_requests > 0 && count(run.newly_priced_requests),
                Skipped: run.skipped_requests > 0 && skipsOf(run),
                Cost: `${exactUsd(run.cost_before_usd)} → ${exactUsd(run.cost_after_usd)}`,
                Difference: signedUsd(run.difference_usd),
              }}
            />
            {run.status === 'completed' && run.changed_requests > 0 && children}
          </Stack>
        </Notice>
      )}
    </QueryView>
  );
}

function skipsOf({ skipped }: Repricing): string {
  const reasons = Object.entries(skipped) as [keyof typeof SKIPS, number][];
  return reasons
    .flatMap(([reason, requests]) => (requests === 0 ? [] : `${count(requests)} ${SKIPS[reason]}`))
    .join('; ');
}

function toBody({ first, last, model, reason }: Draft): Schemas['NewRepricing'] {
  checkDay('First day', first);
  checkDay('Last day', last);
  if (last < first) throw new FieldError('Last day', 'The last day is before the first day.');
  return { from: first, to: dayAfter(last), model: model.trim() || undefined, reason: reason.trim() };
}
