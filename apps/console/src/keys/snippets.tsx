import type { ReactNode } from 'react';
import { useChatModels } from '../api/lists';
import { SnippetTabs } from '../components/snippet-tabs';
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
    <div>
      <SnippetTabs snippets={snippets.map(([client, text]) => ({ client, text }))} />
      {example === null && <p className="dim small">Replace MODEL with the name of a model that the key may call.</p>}
    </div>
  );
}
