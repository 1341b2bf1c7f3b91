import { Button, Group, Stack, TextInput, Textarea } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import { useChatModels } from '../api/lists';
import { onFirstClick } from '../components/on-first-click';
import { NumberField } from '../input/number-field';
import { readNumber, type NumberRule } from '../input/read-number';
import { Notice } from '../components/indicators';
import { Page } from '../components/page';
import { Panel } from '../components/panel';
import { Empty } from '../components/states';
import { useMe } from '../sign-in/me';
import { ModelPane } from './model-pane';
import { usePlaygroundState } from './playground-state';

const TOKEN_CAP: NumberRule = { label: 'Token cap', kind: 'whole', min: 1, max: 1e6 };
const TEMPERATURE: NumberRule = { label: 'Temperature', kind: 'decimal', min: 0, max: 2 };
const LANES = [
  { label: 'First', param: 'a' },
  { label: 'Second', param: 'b' },
];

export function PlaygroundPage(): ReactNode {
  return (
    <Page title="Playground">
      {useMe().role === 'viewer' ? (
        <Panel>
          <Empty title="A viewer cannot call models">
            Calls cost money, so they need the role of an admin, a team admin or a member.
          </Empty>
        </Panel>
      ) : (
        <Playground />
      )}
    </Page>
  );
}

/**
 * The playground form. The models and settings are kept in the URL. The prompt is not, because URLs end up in browser
 * histories and proxy logs.
 */
function Playground(): ReactNode {
  const me = useMe();
  const { texts, setTexts, callTeam, lanes } = usePlaygroundState();
  const [{ prompt, system }, [ownTeam, teamField]] = [texts, callTeam];
  const team = ownTeam ?? me.team;
  const [params, setParams] = useSearchParams();
  const known = useChatModels();
  const [problem, setProblem] = useState<string>();
  const setting = (name: string): string => params.get(name) ?? '';
  const set = (name: string) => (value: string) =>
    setParams(
      { ...Object.fromEntries(params), [name]: value },
      { replace: true, preventScrollReset: true, flushSync: true },
    );
  const panes = LANES.map(({ label, param }, i) => {
    const { run, start, stop, clear } = lanes[i as 0 | 1];
    const model = params.get(param) ?? run?.model ?? known[i] ?? '';
    const onModel = (name: string): void => (name.trim() === model.trim() || clear(), set(param)(name));
    // The model can also change with the URL, and a result is shown only under the model that gave it.
    return { label, model, onModel, start, stop, run: run?.model === model.trim() ? run : undefined };
  });
  const chosen = panes.filter(({ model }) => model.trim() !== '');
  const isRunning = lanes.some(({ run }) => run?.state === 'running');
  const send = (): void => {
    if (isRunning) return;
    try {
      const max_tokens = readNumber(setting('max_tokens'), TOKEN_CAP) ?? undefined;
      const temperature = readNumber(setting('temperature'), TEMPERATURE) ?? undefined;
      setProblem(undefined);
      for (const { model, start } of chosen)
        start({ model: model.trim(), prompt, system, max_tokens, temperature, team: ownTeam });
    } catch (error) {
      setProblem((error as Error).message);
    }
  };
  return (
    <>
      <Panel>
        <form onSubmit={(event) => (event.preventDefault(), send())}>
          <Stack gap={12}>
            <Textarea
              label="Prompt"
              placeholder="Ask something. Ctrl+Enter sends it."
              required
              withAsterisk={false}
              rows={4}
              resize="vertical"
              value={prompt}
              onChange={({ currentTarget }) => setTexts({ prompt: currentTarget.value })}
              onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) =>
                key === 'Enter' && (ctrlKey || metaKey) && currentTarget.form?.requestSubmit()
              }
            />
            <Group gap={12} align="end">
              <TextInput
                flex="1 1 16rem"
                label="System prompt"
                value={system}
                onChange={({ currentTarget }) => setTexts({ system: currentTarget.value })}
              />
              {teamField}
              <NumberField w={100} rule={TOKEN_CAP} value={setting('max_tokens')} onChange={set('max_tokens')} />
              <NumberField w={100} rule={TEMPERATURE} value={setting('temperature')} onChange={set('temperature')} />
              <Group gap={8}>
                <Button type="submit" disabled={chosen.length === 0 || isRunning} onClick={onFirstClick()}>
                  Send
                </Button>
                <Button variant="default" disabled={!isRunning} onClick={() => panes.forEach(({ stop }) => stop())}>
                  Stop both
                </Button>
              </Group>
            </Group>
            {problem && <Notice tone="bad">{problem}</Notice>}
          </Stack>
        </form>
      </Panel>
      <div className="grid pair">
        {panes.map(({ label, model, onModel, run, stop }) => (
          <ModelPane key={label} label={label} model={model} onModel={onModel} run={run} onStop={stop} />
        ))}
      </div>
      <p className="dim small">
        These are real calls{team && `, under the limits and budget of ${team}`}. They skip the cache, and have the tag{' '}
        <code>playground</code> in the ledger.
      </p>
    </>
  );
}
