import type { ComponentProps, ReactNode } from 'react';
import { TextFilter } from '../filters/controls';

/** Matches a generated secret or the start of one, any other `sk-` key, and a long run of hex digits. */
const SECRET = /\bsk-(?:sluice-[0-9a-f]{5,}|[\w-]{13,})|\b[0-9a-f]{32,}\b/;

/** A text filter that replaces a pasted secret with its hint, so that the secret reaches no URL and no log. */
export function SecretSafeFilter({ onChange, ...filter }: ComponentProps<typeof TextFilter>): ReactNode {
  const apply = (text: string): void => {
    const secret = SECRET.exec(text)?.[0];
    onChange(secret === undefined ? text : `…${secret.slice(-4)}`);
  };
  return <TextFilter {...filter} onChange={apply} />;
}
