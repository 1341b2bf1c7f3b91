import { Autocomplete, Button, Group, Stack } from '@mantine/core';
import { ChevronsUpDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { useChatModels } from '../api/lists';
import { Empty } from '../components/states';
import { ResponseView } from './response-view';
import type { Run } from './use-playground-call';

interface Props {
  readonly label: string;
  readonly model: string;
  readonly onModel: (model: string) => void;
  readonly run: Run | undefined;
  readonly onStop: () => void;
}

export function ModelPane({ label, model, onModel, run, onStop }: Props): ReactNode {
  const models = useChatModels();
  return (
    <Stack component="section" className="panel" aria-label={`${label} answer`} p="md" gap={12}>
      <Group gap={8}>
        <Autocomplete
          flex={1}
          aria-label={`${label} model`}
          placeholder="A model's name"
          rightSection={<ChevronsUpDown size={12} aria-hidden />}
          rightSectionPointerEvents="none"
          data={models}
          // Filtering is off once a known model is chosen, so that the other models stay in the list.
          filter={models.includes(model) ? ({ options }) => options : undefined}
          value={model}
          onChange={onModel}
        />
        <Button
          variant="default"
          aria-label={`Stop the ${label.toLowerCase()} model`}
          disabled={run?.state !== 'running'}
          onClick={onStop}
        >
          Stop
        </Button>
      </Group>
      {run ? (
        <ResponseView run={run} minHeight={160} />
      ) : (
        <Empty title={model ? 'The response will stream here' : 'Choose a model to compare'} />
      )}
    </Stack>
  );
}
