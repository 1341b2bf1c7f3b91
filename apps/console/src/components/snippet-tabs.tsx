import { Tabs } from '@mantine/core';
import type { ReactNode } from 'react';
import { Code } from './code';

interface Snippet {
  readonly client: string;
  readonly text: string;
  /** The sentences that say how to use the snippet. */
  readonly note?: string;
}

/** Shows one tab of code for each client. */
export function SnippetTabs({ snippets }: { readonly snippets: readonly Snippet[] }): ReactNode {
  return (
    <Tabs defaultValue="0" keepMounted={false}>
      <Tabs.List aria-label="Clients" mb={10}>
        {snippets.map(({ client }, i) => (
          <Tabs.Tab key={client} value={`${i}`} px={10}>
            {client}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {snippets.map(({ client, text, note }, i) => (
        <Tabs.Panel key={client} value={`${i}`}>
          {note && (
            <p className="dim small" style={{ marginBottom: 8 }}>
              {note}
            </p>
          )}
          <Code label={`Snippet for ${client}`} text={text} />
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}
