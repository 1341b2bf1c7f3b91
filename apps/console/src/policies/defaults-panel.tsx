import { Stack } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { fullTime } from '../format/times';
import { DialogButton } from '../components/buttons';
import { DetailList } from '../components/details';
import { Panel } from '../components/panel';
import { useMe } from '../sign-in/me';
import { toBudgetDraft, toBudgetInput, type BudgetDraft } from './budget-draft';
import { BudgetFields } from './budget-fields';
import { budgetText, roundUsd } from './budgets';
import type { Account } from './kinds';
import { limitsText, toLimitsDraft, toLimitsInput, type LimitsDraft } from './limits';
import { PolicyDialog } from './policy-dialog';
import { changed } from './policy-draft';
import { LimitFields } from './policy-fields';

type Subject = 'user' | 'member' | 'customer';
type Defaults<S extends Subject, Budget, Limits> = Record<`${S}_budget`, Budget | null> & Record<`${S}_limits`, Limits>;
type Saved<S extends Subject> = Defaults<S, Schemas['DefaultBudgetView'], Schemas['RateView']>;
type Input<S extends Subject> = Partial<Defaults<S, Schemas['BudgetInput'], Schemas['RateFields'] | null>>;

interface Props<S extends Subject> {
  readonly account: Account & Saved<NoInfer<S>>;
  readonly subjects: readonly S[];
  readonly save: (body: Input<NoInfer<S>> & { if_version?: number }) => Promise<unknown>;
}

/** Shows the budget and limits that a team or the organization gives to each of its users, members or customers. */
export function DefaultsPanel<S extends Subject>(props: Props<S>): ReactNode {
  const { account, subjects } = props;
  const edit = useMe().role === 'admin' && account.source === 'api' && (
    <DialogButton label="Edit defaults">{(close) => <DefaultsForm {...props} onClose={close} />}</DialogButton>
  );
  const describe = (subject: S): string => {
    const { budget, limits } = defaultsOf(account, subject);
    const increase =
      budget?.increase &&
      `, including ${roundUsd(budget.increase.usd)} more until ${fullTime(budget.increase.expires_at)}`;
    return [budget && budgetText(budget) + (increase ?? ''), limitsText(limits)].filter(Boolean).join(' · ') || 'None';
  };
  return (
    <Panel title="Defaults" aside={edit}>
      <DetailList of={Object.fromEntries(subjects.map((subject) => [`Each ${subject}`, describe(subject)]))} />
    </Panel>
  );
}

interface Draft extends LimitsDraft {
  readonly subject: Subject;
  readonly budget: BudgetDraft;
}

function DefaultsForm<S extends Subject>({
  account,
  subjects,
  save,
  onClose,
}: Props<S> & { readonly onClose: () => void }): ReactNode {
  const [initial] = useState(() =>
    subjects.map((subject): Draft => {
      const { budget, limits } = defaultsOf(account, subject);
      return { subject, budget: toBudgetDraft(budget), ...toLimitsDraft(limits) };
    }),
  );
  const [drafts, setDrafts] = useState(initial);
  const submit = async (if_version: number | undefined): Promise<void> =>
    void (await save({ ...(changed(toInput(initial), toInput(drafts)) as Input<S>), if_version }));
  return (
    <PolicyDialog name="the defaults" noun="account" existing={account} save={submit} onClose={onClose}>
      <p className="dim">Each gets these separately. A budget or a limit of its own replaces the same one here.</p>
      {drafts.map((draft, i) => {
        const set = (changes: Partial<Draft>): void => setDrafts(drafts.with(i, { ...draft, ...changes }));
        return (
          <fieldset key={draft.subject} className="fields">
            <legend>Each {draft.subject}</legend>
            <Stack gap={10}>
              <BudgetFields value={draft.budget} onChange={(budget) => set({ budget })} />
              <LimitFields draft={draft} set={set} />
            </Stack>
          </fieldset>
        );
      })}
    </PolicyDialog>
  );
}

function defaultsOf<S extends Subject>(
  account: Saved<S>,
  subject: S,
): { budget: Schemas['DefaultBudgetView'] | null; limits: Schemas['RateView'] } {
  const all = account as Saved<Subject>;
  return { budget: all[`${subject}_budget`], limits: all[`${subject}_limits`] };
}

function toInput(drafts: readonly Draft[]): object {
  return Object.fromEntries(
    drafts.flatMap((draft): [string, unknown][] => {
      const limits = Object.entries(toLimitsInput(draft)).filter(([, value]) => value !== null);
      return [
        [`${draft.subject}_budget`, toBudgetInput(draft.budget)],
        [`${draft.subject}_limits`, limits.length === 0 ? null : Object.fromEntries(limits)],
      ];
    }),
  );
}
