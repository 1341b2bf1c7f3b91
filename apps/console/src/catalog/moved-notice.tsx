import type { ReactNode } from 'react';
import { Notice } from '../components/indicators';
import { REDACTED } from './fields';
import type { UpstreamDraft } from './upstream-draft';

interface Props {
  /** The subject of the sentence, such as "A URL". */
  readonly changed: string;
  readonly draft: UpstreamDraft;
  /** The names of the fields that the form shows. */
  readonly shown: readonly string[];
}

/** Asks for the stored credentials again, if any are left, once a form would send them to another address. */
export function MovedNotice({ changed, draft: { texts, headers }, shown }: Props): ReactNode {
  const values = [...shown.map((key) => texts[key]), ...headers.map(({ value }) => value)];
  if (!values.includes(REDACTED)) return null;
  return (
    <div role="status">
      <Notice tone="warn">
        {changed} has changed, so each stored credential and header value must be entered again.
      </Notice>
    </div>
  );
}
