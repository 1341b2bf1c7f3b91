import { SimpleGrid } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../api/client';
import { EntryDialog } from '../catalog/entry-dialog';
import { EntryNameField } from '../catalog/entry-name-field';
import type { Wording } from '../catalog/field-errors';
import { patchOf, REDACTED, type Fields } from '../catalog/fields';
import { HeaderFields } from '../catalog/header-fields';
import { MovedNotice } from '../catalog/moved-notice';
import { checkUpstreamDraft, placeOfHeader, toUpstreamDraft, type UpstreamDraft } from '../catalog/upstream-draft';
import { useTestedDraft } from '../catalog/use-tested-draft';
import { Fold } from '../components/fold';
import { SelectField } from '../input/choice-fields';
import { FIELD_RULES, hasMoved, toProviderFields } from './provider-draft';
import { ProviderField } from './provider-field';
import { TestFields } from './test-fields';

const LABELS = Object.fromEntries(Object.entries(FIELD_RULES).map(([key, { label }]) => [key, label]));

interface Props {
  readonly existing?: Schemas['ProviderView'];
  readonly types: readonly Schemas['ProviderTypeView'][];
  readonly onClose: () => void;
}

export function ProviderForm({ existing, types, onClose }: Props): ReactNode {
  const [initial] = useState(() => toUpstreamDraft(existing?.definition ?? { type: 'openai' }));
  const [name, setName] = useState(existing?.name ?? '');
  const [model, setModel] = useState('');
  const typeOf = ({ texts }: UpstreamDraft): Schemas['ProviderTypeView'] | undefined =>
    types.find(({ type }) => type === texts.type);
  const acceptedIn = (draft: UpstreamDraft): string[] =>
    typeOf(draft)?.fields ?? [...Object.keys(draft.texts), 'headers'];
  const isMovedIn = (draft: UpstreamDraft): boolean => existing !== undefined && hasMoved(initial, draft);
  const bodyOf = (draft: UpstreamDraft): Fields => {
    checkUpstreamDraft(draft, acceptedIn(draft), isMovedIn(draft));
    return patchOf(existing ? toProviderFields(initial) : {}, toProviderFields(draft, acceptedIn(draft)));
  };
  const { draft, change, test } = useTestedDraft(initial, async (tested) => {
    const request = { name: existing?.name, definition: bodyOf(tested), model: model.trim() || undefined };
    return { ...(await dataOf(api.POST('/admin/v1/provider-tests', { body: request }))), model: request.model };
  });
  const [type, isMoved] = [typeOf(draft), isMovedIn(draft)];
  const shown = acceptedIn(draft).filter((key) => key !== 'type' && key !== 'headers');
  const path = { name: name.trim() };

  const save = (if_version: number | undefined): Promise<unknown> =>
    existing
      ? api.PATCH('/admin/v1/providers/{name}', { params: { path }, body: { ...bodyOf(draft), if_version } })
      : api.POST('/admin/v1/providers', { body: { ...bodyOf(draft), ...path } });

  const setText = (key: string, text: string): void => change({ texts: { ...draft.texts, [key]: text } });

  const placeOf: Wording['placeOf'] = (at) =>
    placeOfHeader(draft, at) ?? ['name', 'type', 'model', ...shown].find((key) => key === at);
  const rare = shown.filter((key) => !FIELD_RULES[key]?.isCommon);

  return (
    <EntryDialog
      noun="provider"
      existing={existing}
      wording={{ placeOf, labels: LABELS }}
      save={save}
      reload={() => dataOf(api.GET('/admin/v1/providers/{name}', { params: { path } }))}
      test={test}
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
              <EntryNameField
                readOnly={existing !== undefined}
                maxLength={64}
                error={errorAt('name')}
                value={name}
                onChange={setName}
              />
              <SelectField
                label="Type"
                data={[...new Set([...types.map((one) => one.type), initial.texts.type ?? ''])].sort()}
                error={errorAt('type')}
                value={draft.texts.type ?? ''}
                onChange={(choice) => setText('type', choice)}
              />
            </SimpleGrid>
            {shown.filter((key) => FIELD_RULES[key]?.isCommon).map(field)}
            {isMoved && <MovedNotice changed="The type, URL or region" draft={draft} shown={shown} />}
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
