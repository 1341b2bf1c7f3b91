import { Button, Group, Stack, TextInput } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { Dialog } from '../components/dialog';
import { ResponseView } from '../playground/response-view';
import { useCallTeam } from '../playground/use-call-team';
import { usePlaygroundCall } from '../playground/use-playground-call';

export function TestCall({ name, onClose }: { readonly name: string; readonly onClose: () => void }): ReactNode {
  const isPattern = name.includes('*');
  const [model, setModel] = useState(isPattern ? name.slice(0, name.indexOf('*')) : name);
  const [team, teamField] = useCallTeam();
  const { run, start } = usePlaygroundCall();
  return (
    <Dialog title={`Test ${name}`} size={560} onClose={onClose}>
      <Stack gap={14}>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            start({ model: model.trim(), prompt: 'Reply with one short sentence.', max_tokens: 256, team });
          }}
        >
          <Group gap={8} align="end">
            <TextInput
              flex={1}
              label={isPattern ? 'A name that matches it' : 'Model'}
              data-autofocus
              required
              withAsterisk={false}
              readOnly={!isPattern}
              value={model}
              onChange={({ currentTarget }) => setModel(currentTarget.value)}
            />
            {teamField}
            <Button type="submit">Send</Button>
          </Group>
        </form>
        {run ? (
          <ResponseView run={run} />
        ) : (
          <p className="dim">This sends one short chat, which is billed like any other.</p>
        )}
      </Stack>
    </Dialog>
  );
}
