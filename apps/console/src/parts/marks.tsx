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

/** One line of someone's text, however long that is. */
export function Clip({ children }: { readonly children: string }): ReactNode {
  return (
    <span className="clip" title={children}>
      {children}
    </span>
  );
}

/** `start` and `share` are parts of 1. It only illustrates a figure that stands beside it. */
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
