import { Autocomplete, Stack } from '@mantine/core';
import { ChevronsUpDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { useChatModels } from '../api/lists';
import { Empty } from '../parts/states';
import { Answer } from './answer';
import type { Run } from './use-trial';

interface Props {
  readonly label: string;
  readonly model: string;
  readonly onModel: (model: string) => void;
  readonly run: Run | undefined;
}

export function Lane({ label, model, onModel, run }: Props): ReactNode {
  const models = useChatModels();
  return (
    <Stack component="section" className="panel" aria-label={`${label} answer`} p="md" gap={12}>
      <Autocomplete
        aria-label={`${label} model`}
        placeholder="A model's name"
        rightSection={<ChevronsUpDown size={12} aria-hidden />}
        rightSectionPointerEvents="none"
        data={models}
        // A name that is chosen already must not hide the others.
        filter={models.includes(model) ? ({ options }) => options : undefined}
        value={model}
        onChange={onModel}
      />
      {run ? (
        <Answer run={run} least={160} />
      ) : (
        <Empty title={model ? 'Its answer will stream here' : 'Choose a model to compare'} />
      )}
    </Stack>
  );
}
