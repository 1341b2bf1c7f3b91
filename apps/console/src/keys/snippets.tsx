import { Tabs } from '@mantine/core';
import type { ReactNode } from 'react';
import { useChatModels } from '../api/lists';
import { Code } from '../parts/code';
import { snippetsFor } from './snippet-texts';

interface Props {
  /** Without one, the snippets read `SLUICE_API_KEY`. */
  readonly secret?: string;
  /** The lists of models that a call must be in. Null allows all. */
  readonly grants?: readonly (readonly string[] | null)[];
}

export function Snippets({ secret, grants = [] }: Props): ReactNode {
  const named = grants.flatMap((list) => list ?? []).filter((name) => !name.includes('*'));
  const isGranted = (name: string): boolean =>
    grants.every((list) => list?.some((pattern) => matches(pattern, name)) ?? true);
  const model = [...useChatModels(), ...named].find(isGranted) ?? 'MODEL';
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

/** Near enough to the gateway's own rule to choose an example. */
function matches(pattern: string, name: string): boolean {
  const parts = pattern.split('*');
  return parts.length === 1 ? pattern === name : name.startsWith(parts[0] ?? '') && name.endsWith(parts.at(-1) ?? '');
}
