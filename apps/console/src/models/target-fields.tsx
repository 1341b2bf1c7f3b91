import { Autocomplete, Group, SimpleGrid, Stack } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { api, dataOf } from '../api/client';
import { SelectField } from '../input/choice-fields';
import { NumberField } from '../input/number-field';
import { NUMBERS, type TargetDraft } from './model-draft';
import { OtherFields } from './other-fields';

interface Props {
  readonly title: string;
  readonly target: TargetDraft;
  readonly providers: readonly string[];
  readonly errorAt: (place: string) => string | undefined;
  readonly onChange: (target: TargetDraft) => void;
  /** The buttons under the fields. */
  readonly children: ReactNode;
}

export function TargetFields({ title, target, providers, errorAt, onChange, children }: Props): ReactNode {
  const set = (changes: Partial<TargetDraft>): void => onChange({ ...target, ...changes });
  const number = (key: keyof typeof NUMBERS, place: string, placeholder: string): ReactNode => (
    <NumberField
      rule={NUMBERS[key]}
      placeholder={placeholder}
      error={errorAt(place)}
      value={target[key]}
      onChange={(text) => set({ [key]: text })}
    />
  );
  const names = [...new Set([...providers, target.provider])].filter(Boolean);
  return (
    <fieldset className="fields">
      <legend>{title}</legend>
      <Stack gap={8}>
        <SimpleGrid cols={{ base: 1, xs: 2 }} spacing={12}>
          <SelectField
            label="Provider"
            required
            withAsterisk={false}
            data={[{ value: '', label: 'Choose a provider', disabled: true }, ...names]}
            error={errorAt('provider')}
            value={target.provider}
            onChange={(provider) => set({ provider })}
          />
          <ModelPicker target={target} error={errorAt('model')} onChange={(model) => set({ model })} />
        </SimpleGrid>
        <SimpleGrid cols={{ base: 2, xs: 4 }} spacing={12}>
          {number('weight', 'weight', '1')}
          {number('tier', 'tier', '0')}
          {number('input', 'price.input', 'List price')}
          {number('output', 'price.output', 'List price')}
        </SimpleGrid>
        <OtherFields
          title="Other settings of this target"
          label="Target's other fields"
          examples="quota, defaults, priced_as and the rest of price"
          placeholder={'{ "quota": { "rpm": 500 } }'}
          error={errorAt('more')}
          value={target.more}
          onChange={(more) => set({ more })}
        />
        <Group gap={4} ml={-7}>
          {children}
        </Group>
      </Stack>
    </fieldset>
  );
}

interface PickerProps extends Pick<Props, 'target'> {
  readonly error: string | undefined;
  readonly onChange: (model: string) => void;
}

/** Suggests the provider's models. The provider is asked for them only once the field has had the focus. */
function ModelPicker({ target: { provider, model }, error, onChange }: PickerProps): ReactNode {
  const [wantedOf, setWantedOf] = useState('');
  const list = useQuery({
    queryKey: ['provider-models', provider],
    queryFn: () => dataOf(api.POST('/admin/v1/provider-tests', { body: { name: provider } })),
    enabled: provider !== '' && wantedOf === provider,
    staleTime: 60_000,
    retry: false,
  });
  const failure = list.data?.error ?? (list.error && '');
  const hint = failure == null ? 'Pick one, or type any name.' : `No list is available, so type the name. ${failure}`;
  return (
    <Autocomplete
      label="Provider's model"
      placeholder="The same as the name"
      description={list.isFetching ? 'Asking the provider for its models.' : hint}
      data={[...new Set(list.data?.models)]}
      limit={100}
      error={error}
      value={model}
      onFocus={() => setWantedOf(provider)}
      onChange={onChange}
    />
  );
}
