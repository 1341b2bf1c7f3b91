import { Tabs } from '@mantine/core';
import type { ReactNode } from 'react';
import { useChatModels } from '../api/lists';
import { Code } from '../components/code';
import { snippetsFor } from './snippet-texts';

interface Props {
  /** The key's secret. Without one, the snippets read `SLUICE_API_KEY`. */
  readonly secret?: string;
  /** The model allow-lists that the example's model must be in. A null list allows every model. */
  readonly allowLists?: readonly (readonly string[] | null)[];
}

export function Snippets({ secret, allowLists = [] }: Props): ReactNode {
  const named = allowLists.flatMap((list) => list ?? []).filter((name) => !name.includes('*'));
  const isAllowed = (name: string): boolean =>
    allowLists.every((list) => list?.some((pattern) => matches(pattern, name)) ?? true);
  const model = [...useChatModels(), ...named].find(isAllowed) ?? 'MODEL';
  const snippets = Object.entries(snippetsFor(location.origin, model, secret));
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
    </Tabs>
  );
}

/** Matches a name against a pattern. This approximates the gateway's rule well enough to choose an example. */
function matches(pattern: string, name: string): boolean {
  const parts = pattern.split('*');
  return parts.length === 1 ? pattern === name : name.startsWith(parts[0] ?? '') && name.endsWith(parts.at(-1) ?? '');
}
