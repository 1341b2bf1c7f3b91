import { Group } from '@mantine/core';
import type { ReactNode } from 'react';

export type Tone = 'plain' | 'good' | 'warn' | 'bad' | 'info';

interface Props {
  readonly tone?: Tone;
  readonly children: ReactNode;
}

export function Tag({ tone = 'plain', children }: Props): ReactNode {
  return (
    <span className="tag" data-tone={tone}>
      {children}
    </span>
  );
}

export function Tags({ names }: { readonly names: readonly string[] }): ReactNode {
  return (
    <Group gap={4}>
      {names.map((name, i) => (
        <Tag key={i}>{name}</Tag>
      ))}
    </Group>
  );
}

export function Status({ tone = 'plain', children }: Props): ReactNode {
  return (
    <span className="status" data-tone={tone}>
      {children}
    </span>
  );
}

export function Notice({ tone = 'plain', children }: Props): ReactNode {
  return (
    <div className="notice" data-tone={tone} role={tone === 'bad' ? 'alert' : undefined}>
      {children}
    </div>
  );
}

/** Shows user-supplied text on one line, truncated with an ellipsis. */
export function Truncated({ children }: { readonly children: string }): ReactNode {
  return (
    <span className="clip" title={children}>
      {children}
    </span>
  );
}

/** A decorative bar for a number that is shown beside it. `start` and `share` are fractions of the full width. */
export function Bar({
  share,
  start = 0,
  tone,
}: {
  readonly share: number;
  readonly start?: number;
  readonly tone?: Tone;
}): ReactNode {
  const width = share > 0 ? Math.min(Math.max(share, 0.005), 1) : 0;
  return (
    <div className="track" aria-hidden>
      <div data-tone={tone} style={{ width: `${100 * width}%`, marginLeft: `${100 * Math.min(start, 1 - width)}%` }} />
    </div>
  );
}
