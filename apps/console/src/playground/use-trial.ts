import { useEffect, useRef, useState } from 'react';
import type { Schemas } from '../api/client';
import { noticeSignOut } from '../api/query-client';
import { streamTrial } from './stream-trial';

export interface Run {
  readonly state: 'running' | 'done' | 'stopped' | 'failed';
  readonly text: string;
  readonly requestId?: string;
  readonly finish?: string;
  readonly error?: string;
}

interface Trial {
  readonly run: Run | undefined;
  readonly start: (body: Schemas['Trial']) => void;
  readonly stop: () => void;
}

/** One call at a time. Leaving the page ends it, and so the provider's. */
export function useTrial(): Trial {
  const [run, setRun] = useState<Run>();
  const current = useRef<AbortController>(undefined);
  const stop = (): void => current.current?.abort();
  useEffect(() => () => current.current?.abort(), []);

  const follow = async (body: Schemas['Trial'], controller: AbortController): Promise<void> => {
    let now: Run = { state: 'running', text: '' };
    const show = (changes: Partial<Run>): void => {
      now = { ...now, ...changes };
      if (current.current === controller) setRun(now);
    };
    show({});
    try {
      for await (const { text = '', requestId = now.requestId, finish = now.finish } of streamTrial(
        body,
        controller.signal,
      ))
        show({ text: now.text + text, requestId, finish });
      show({ state: 'done' });
    } catch (error) {
      noticeSignOut(error);
      show(controller.signal.aborted ? { state: 'stopped' } : { state: 'failed', error: (error as Error).message });
    }
  };
  const start = (body: Schemas['Trial']): void => {
    stop();
    void follow(body, (current.current = new AbortController()));
  };
  return { run, start, stop };
}
