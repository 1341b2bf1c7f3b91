import { SimpleGrid } from '@mantine/core';
import { useSetState } from '@mantine/hooks';
import { useRef, useState, type ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../api/client';
import { useModels } from '../api/lists';
import { EntryDialog } from '../catalog/entry-dialog';
import { EntryNameField } from '../catalog/entry-name-field';
import type { Wording } from '../catalog/field-errors';
import { patchOf } from '../catalog/fields';
import { useProviders } from '../catalog/queries';
import { TextButton } from '../components/buttons';
import { Notice } from '../components/indicators';
import { SelectField } from '../input/choice-fields';
import { NamesField } from '../input/names-field';
import { LISTS, toModelDraft, toModelFields, toTargetDraft } from './model-draft';
import { OtherFields } from './other-fields';
import { TargetFields } from './target-fields';

const STRATEGIES = ['ordered', 'weighted', 'least-busy', 'lowest-latency', 'lowest-cost'];

const LIST_TEXTS = {
  aliases: { label: 'Aliases', description: 'Other names that clients can use.' },
  fallbacks: { label: 'Fallbacks', description: 'Models to try when every target fails.' },
  groups: { label: 'Groups', description: 'Names by which a policy can allow it.' },
  guardrails: { label: 'Guardrails', description: 'Names from the config.' },
} as const;

const WORDING: Wording = {
  labels: { targets: 'Targets' },
  placeOf(path) {
    const [, target, inner = ''] = /^(targets\[\d+\])\.?(.*)$/.exec(path) ?? [];
    if (target) return /^(?:provider|model|weight|tier|price\.(?:in|out)put)$/.test(inner) ? path : `${target}.more`;
    const key = path.replace(/[.[].*/, '');
    return key === 'targets' ? undefined : (['name', 'strategy', ...LISTS].find((one) => one === key) ?? 'more');
  },
};

interface Props {
  readonly existing?: Schemas['ModelView'];
  /** The provider of a new model's first target. */
  readonly provider?: string;
  readonly onClose: () => void;
}

export function ModelForm({ existing, provider, onClose }: Props): ReactNode {
  const [initial] = useState(() => toModelDraft(existing?.definition ?? { targets: [{ provider }] }));
  const [draft, set] = useSetState(initial);
  const [name, setName] = useState(existing?.name ?? '');
  // An error names a target by its position when it was sent, and targets may have been moved since.
  const [sentIds, setSentIds] = useState<readonly number[]>([]);
  const add = useRef<HTMLButtonElement>(null);
  const providers = useProviders();
  const others = (useModels().data ?? []).map((model) => model.name).filter((other) => other !== name);
  const { targets } = draft;
  const path = { name: name.trim() };
  const save = (if_version: number | undefined): Promise<unknown> => {
    setSentIds(targets.map(({ id }) => id));
    const changes = patchOf(existing ? toModelFields(initial) : {}, toModelFields(draft));
    return existing
      ? api.PATCH('/admin/v1/models/{name}', { params: { path }, body: { ...changes, if_version } })
      : api.POST('/admin/v1/models', { body: { ...changes, ...path } });
  };
  const addTarget = (): void =>
    set({ targets: [...targets, toTargetDraft({}, Math.max(-1, ...targets.map(({ id }) => id)) + 1)] });
  return (
    <EntryDialog
      noun="model"
      existing={existing}
      wording={WORDING}
      save={save}
      reload={() => dataOf(api.GET('/admin/v1/models/{name}', { params: { path } }))}
      onClose={onClose}
    >
      {(errorAt) => (
        <>
          <SimpleGrid cols={2} spacing={12}>
            <EntryNameField
              hint="What clients ask for."
              readOnly={existing !== undefined}
              maxLength={256}
              error={errorAt('name')}
              value={name}
              onChange={setName}
            />
            <SelectField
              label="Strategy"
              description="By default ordered, or weighted if a target has a weight."
              data={[{ value: '', label: 'Default' }, ...new Set([...STRATEGIES, draft.strategy].filter(Boolean))]}
              error={errorAt('strategy')}
              value={draft.strategy}
              onChange={(strategy) => set({ strategy })}
            />
          </SimpleGrid>
          {providers.error && <Notice tone="bad">The providers could not be loaded. {providers.error.message}</Notice>}
          {targets.map((target, i) => (
            <TargetFields
              key={target.id}
              title={`Target ${i + 1}`}
              target={target}
              providers={(providers.data ?? []).map((one) => one.name)}
              errorAt={(place) => errorAt(`targets[${sentIds.indexOf(target.id)}].${place}`)}
              onChange={(next) => set({ targets: targets.with(i, next) })}
            >
              {i > 0 && (
                <TextButton onClick={() => set({ targets: targets.toSpliced(i, 1).toSpliced(i - 1, 0, target) })}>
                  Move up
                </TextButton>
              )}
              {targets.length > 1 && (
                <TextButton onClick={() => (add.current?.focus(), set({ targets: targets.toSpliced(i, 1) }))}>
                  Remove this target
                </TextButton>
              )}
            </TargetFields>
          ))}
          <div>
            <TextButton ref={add} ml={-7} onClick={addTarget}>
              Add a target
            </TextButton>
            <p className="dim small">Prices are dollars for a million tokens. A lower tier is tried first.</p>
          </div>
          <SimpleGrid cols={{ base: 1, xs: 2 }} spacing={12}>
            {LISTS.map((key) => (
              <NamesField
                key={key}
                {...LIST_TEXTS[key]}
                known={key === 'fallbacks' ? others : key === 'guardrails' ? undefined : []}
                error={errorAt(key)}
                value={draft[key]}
                onChange={(names) => set({ [key]: names })}
              />
            ))}
          </SimpleGrid>
          <OtherFields
            title="Other settings"
            label="Model's other fields"
            examples="cache, max_attempts and first_token_timeout"
            placeholder={'{ "cache": { "ttl": "1h" } }'}
            error={errorAt('more')}
            value={draft.more}
            onChange={(more) => set({ more })}
          />
        </>
      )}
    </EntryDialog>
  );
}
