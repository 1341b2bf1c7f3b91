import { Tabs } from '@mantine/core';
import type { ReactNode } from 'react';
import { useChatModels } from '../api/lists';
import { Code } from '../components/code';
import { snippetsFor } from './snippet-texts';

interface Props {
  /** The key's secret. Without one, the snippets read `SLUICE_API_KEY`. */
  readonly secret?: string;
  /** A model that the key can call, or null if none is known. By default it is the first chat model. */
  readonly model?: string | null;
}

export function Snippets({ secret, model }: Props): ReactNode {
  const [first = null] = useChatModels();
  const example = model === undefined ? first : model;
  const snippets = Object.entries(snippetsFor(location.origin, example ?? 'MODEL', secret));
  return (
    <Tabs defaultValue="0" keepMounted={false}>
      <Tabs.List aria-label="Clients" mb={10}>
        {snippets.map(([name], i) => (
          <Tabs.Tab key={name} value={`${i}`} px={10}>
            {name}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {snippets.map(([name, text], i) => (
        <Tabs.Panel key={name} value={`${i}`}>
          <Code label={`Snippet for ${name}`} text={text} />
        </Tabs.Panel>
      ))}
      {example === null && <p className="dim small">Replace MODEL with the name of a model that the key may call.</p>}
    </Tabs>
  );
}
