import type { ComponentProps, ReactNode } from 'react';
import { TextFilter } from '../filters/controls';
import { hideSecret } from './hide-secret';

/** A text filter that replaces a pasted secret with its hint. */
export function SecretSafeFilter({ onChange, ...filter }: ComponentProps<typeof TextFilter>): ReactNode {
  return <TextFilter {...filter} onChange={(text) => onChange(hideSecret(text))} />;
}
