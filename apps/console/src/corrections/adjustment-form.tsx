import { SimpleGrid } from '@mantine/core';
import { useSetState } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import { api, hasCode, type Schemas } from '../api/client';
import { useTeamNames } from '../api/lists';
import { randomId } from '../api/random-id';
import { SelectField, SuggestField } from '../input/choice-fields';
import { DayField } from '../input/day-field';
import { FieldError } from '../input/field-error';
import { NumberField } from '../input/number-field';
import { checkDay } from '../input/read-day';
import { readNumber, type NumberRule } from '../input/read-number';
import { TextField } from '../input/text-field';
import { KeyField } from '../keys/key-field';
import { findKeyId } from '../keys/key-names';
import { PolicyDialog } from '../policies/policy-dialog';
import { UserField } from '../users/user-field';
import { findUserId } from '../users/user-names';

const AMOUNT: NumberRule = { label: 'Amount in dollars', kind: 'dollars', min: 0, max: 1e6 };
const PAYERS = ['Team', 'User', 'Key', 'Shared customer'];

export function AdjustmentForm({ onClose }: { readonly onClose: () => void }): ReactNode {
  const teams = useTeamNames();
  // The idempotency key lasts as long as the form, so a double click, or a retry after a lost response, counts once.
  const [idempotency_key] = useState(randomId);
  const [draft, set] = useSetState({
    payer: 'Team',
    name: '',
    customer: '',
    direction: 'Credit',
    usd: '',
    day: '',
    reason: '',
  });
  const { payer } = draft;
  const payerFields = async (name: string): Promise<Partial<Schemas['NewAdjustment']>> => {
    if (payer === 'User') return { user: await findUserId(name) };
    if (payer === 'Key') return { key_id: await findKeyId(name) };
    return payer === 'Team' ? { team: name } : { customer: name };
  };
  const save = async (): Promise<void> => {
    const amount = readNumber(draft.usd, AMOUNT);
    if (!amount) throw new FieldError(AMOUNT.label, 'enter an amount above 0.');
    checkDay('Counts on', draft.day);
    const body = {
      customer: draft.customer.trim() || undefined,
      ...(await payerFields(draft.name.trim())),
      usd: draft.direction === 'Credit' ? -amount : amount,
      time: draft.day || undefined,
      reason: draft.reason.trim(),
      idempotency_key,
    };
    try {
      await api.POST('/admin/v1/adjustments', { body });
    } catch (error) {
      // The gateway asks for another account when a customer is not shared, and names the API's fields in doing so.
      if (payer !== 'Shared customer' || !hasCode(error, 'missing_field')) throw error;
      throw new FieldError(payer, 'no shared customer has this id. For any other customer, choose its team.');
    }
  };
  const account = { label: payer, required: true, value: draft.name, onChange: (name: string) => set({ name }) };

  return (
    <PolicyDialog name={undefined} noun="adjustment" existing={undefined} save={save} onClose={onClose}>
      <SimpleGrid cols={2} spacing={12}>
        <SelectField
          label="Kind of account"
          data-autofocus
          data={PAYERS}
          value={payer}
          onChange={(choice) => set({ payer: choice, name: '' })}
        />
        {payer === 'User' ? (
          <UserField {...account} />
        ) : payer === 'Key' ? (
          <KeyField {...account} />
        ) : (
          <SuggestField {...account} data={payer === 'Team' ? teams : []} />
        )}
        <SelectField
          label="Credit or charge"
          data={['Credit', 'Charge']}
          value={draft.direction}
          onChange={(direction) => set({ direction })}
        />
        <NumberField rule={AMOUNT} required value={draft.usd} onChange={(usd) => set({ usd })} />
        <DayField
          label="Counts on (UTC)"
          description="Now, if left blank."
          value={draft.day}
          onChange={(day) => set({ day })}
        />
        {payer !== 'Shared customer' && (
          <TextField
            label="Customer"
            description="Optional. Its spend changes too."
            maxLength={256}
            value={draft.customer}
            onChange={(customer) => set({ customer })}
          />
        )}
      </SimpleGrid>
      <TextField label="Reason" required maxLength={1000} value={draft.reason} onChange={(reason) => set({ reason })} />
      <p className="dim small">An adjustment cannot be deleted. To undo one, make the opposite one.</p>
    </PolicyDialog>
  );
}
