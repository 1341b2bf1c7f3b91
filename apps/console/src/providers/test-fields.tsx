import { Autocomplete, Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import type { Action } from '../api/use-action';
import { TestButton } from '../catalog/test-button';
import { Notice, Tags } from '../components/indicators';
import { count, duration, plural } from '../format/numbers';

const MAX_SHOWN = 24;

export interface TestResult extends Readonly<Schemas['ProviderTestView']> {
  /** The model that was called, if any. */
  readonly model: string | undefined;
}

interface Props {
  readonly test: Action<TestResult>;
  readonly model: string;
  readonly error: string | undefined;
  readonly onModel: (model: string) => void;
}

export function TestFields({ test, model, error, onModel }: Props): ReactNode {
  return (
    <fieldset className="fields">
      <legend>Test before saving</legend>
      <Stack gap={8}>
        <Group gap={8} align="start" wrap="nowrap">
          <Autocomplete
            flex={1}
            aria-label="Model to call"
            placeholder="A model to call (optional)"
            description="The test lists the provider's models. A named model also gets one tiny, billed request."
            data={[...new Set(test.data?.models)]}
            limit={100}
            error={error}
            value={model}
            onChange={onModel}
            // Enter would otherwise save the provider.
            onKeyDown={(event) => {
              if (event.key !== 'Enter' || event.currentTarget.getAttribute('aria-activedescendant')) return;
              event.preventDefault();
              test.mutate();
            }}
          />
          <TestButton test={test} />
        </Group>
        <div role="status">{test.data && <Result result={test.data} />}</div>
      </Stack>
    </fieldset>
  );
}

function Result({ result: { ok, error, model, models, duration_ms } }: { readonly result: TestResult }): ReactNode {
  const success = model
    ? `${model} responded in ${duration(duration_ms)}.`
    : `The provider responded in ${duration(duration_ms)}. Some list their models without checking the key.`;
  return (
    <Stack gap={8}>
      <Notice tone={ok ? 'good' : 'bad'}>{ok ? success : `The test failed. ${error}`}</Notice>
      {models && (
        <>
          <p className="dim small">
            It lists {plural(models.length, 'model')}
            {models.length > MAX_SHOWN && `. These are the first ${count(MAX_SHOWN)}, and the field above has the rest`}
            .
          </p>
          <Tags names={models.slice(0, MAX_SHOWN)} />
        </>
      )}
    </Stack>
  );
}
