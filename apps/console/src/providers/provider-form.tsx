import { NativeSelect, SimpleGrid } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../api/client';
import { useAction } from '../api/use-action';
import { EntryDialog } from '../catalog/entry-dialog';
import type { Wording } from '../catalog/field-errors';
import { patchOf, REDACTED, type Fields } from '../catalog/fields';
import { Fold } from '../components/fold';
import { Notice } from '../components/indicators';
import { TextField } from '../input/text-field';
import { HeaderFields } from './header-fields';
import {
  checkProviderDraft,
  FIELD_RULES,
  hasMoved,
  toProviderDraft,
  toProviderFields,
  type ProviderDraft,
} from './provider-draft';
import { ProviderField } from './provider-field';
import { TestFields } from './test-fields';

const LABELS = Object.fromEntries(Object.entries(FIELD_RULES).map(([key, { label }]) => [key, label]));

interface Props {
  readonly existing?: Schemas['ProviderView'];
  readonly types: readonly Schemas['ProviderTypeView'][];
  readonly onClose: () => void;
}

export function ProviderForm({ existing, types, onClose }: Props): ReactNode {
  const [initial] = useState(() => toProviderDraft(existing?.definition ?? { type: 'openai' }));
  const [draft, setDraft] = useState(initial);
  const [name, setName] = useState(existing?.name ?? '');
  const [model, setModel] = useState('');
  const type = types.find((one) => one.type === draft.texts.type);
  const accepted = type?.fields ?? [...Object.keys(draft.texts), 'headers'];
  const shown = accepted.filter((key) => key !== 'type' && key !== 'headers');
  const isMoved = existing !== undefined && hasMoved(initial, draft);
  const path = { name: name.trim() };

  const body = (): Fields => {
    checkProviderDraft(draft, accepted, isMoved);
    return patchOf(existing ? toProviderFields(initial) : {}, toProviderFields(draft, accepted));
  };
  const save = (if_version: number | undefined): Promise<unknown> =>
    existing
      ? api.PATCH('/admin/v1/providers/{name}', { params: { path }, body: { ...body(), if_version } })
      : api.POST('/admin/v1/providers', { body: { ...body(), ...path } });
  const test = useAction(async () => {
    const request = { name: existing?.name, definition: body(), model: model.trim() || undefined };
    return { ...(await dataOf(api.POST('/admin/v1/provider-tests', { body: request }))), model: request.model };
  });
  // A result describes the fields as they were tested, so it goes when one of them changes.
  const change = (changes: Partial<ProviderDraft>): void => (test.reset(), setDraft({ ...draft, ...changes }));
  const setText = (key: string, text: string): void => change({ texts: { ...draft.texts, [key]: text } });

  const placeOf: Wording['placeOf'] = (at) => {
    const header = draft.headers.find((one) => at === `headers.${one.name.trim()}`);
    return header ? `header ${header.id}` : ['name', 'type', 'model', ...shown].find((key) => key === at);
  };
  const rare = shown.filter((key) => !FIELD_RULES[key]?.isCommon);
  const values = [...shown.map((key) => draft.texts[key]), ...draft.headers.map(({ value }) => value)];
  return (
    <EntryDialog
      noun="provider"
      existing={existing}
      wording={{ placeOf, labels: LABELS }}
      save={save}
      reload={() => dataOf(api.GET('/admin/v1/providers/{name}', { params: { path } }))}
      trial={test}
      onClose={onClose}
    >
      {(errorAt) => {
        const field = (key: string): ReactNode => (
          <ProviderField
            key={key}
            name={key}
            placeholder={key === 'base_url' ? (type?.base_url ?? undefined) : undefined}
            error={errorAt(key)}
            isStored={initial.texts[key] === REDACTED}
            isMoved={isMoved}
            value={draft.texts[key] ?? ''}
            onChange={(text) => setText(key, text)}
          />
        );
        return (
          <>
            <SimpleGrid cols={2} spacing={12}>
              <TextField
                label="Name"
                description="It cannot be changed later."
                data-autofocus
                required
                withAsterisk={false}
                readOnly={existing !== undefined}
                maxLength={64}
                error={errorAt('name')}
                value={name}
                onChange={setName}
              />
              <NativeSelect
                label="Type"
                data={[...new Set([...types.map((one) => one.type), initial.texts.type ?? ''])].sort()}
                error={errorAt('type')}
                value={draft.texts.type}
                onChange={({ currentTarget }) => setText('type', currentTarget.value)}
              />
            </SimpleGrid>
            {shown.filter((key) => FIELD_RULES[key]?.isCommon).map(field)}
            {isMoved && values.includes(REDACTED) && (
              <div role="status">
                <Notice tone="warn">
                  The type, URL or region has changed, so each stored credential and header value must be entered again.
                </Notice>
              </div>
            )}
            <HeaderFields
              headers={draft.headers}
              isMoved={isMoved}
              errorAt={errorAt}
              onChange={(headers) => change({ headers })}
            />
            <Fold title="Other settings" startsOpen={rare.some((key) => initial.texts[key])}>
              <SimpleGrid cols={{ base: 1, xs: 2 }} spacing={12}>
                {rare.map(field)}
              </SimpleGrid>
            </Fold>
            <TestFields test={test} model={model} error={errorAt('model')} onModel={setModel} />
          </>
        );
      }}
    </EntryDialog>
  );
}
