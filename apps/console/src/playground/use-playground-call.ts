import { useEffect, useRef, useState } from 'react';
import type { Schemas } from '../api/client';
import { handleUnauthorized } from '../api/query-client';
import { streamCall } from './stream-call';

export interface Run {
  readonly state: 'running' | 'done' | 'stopped' | 'failed';
  readonly text: string;
  readonly requestId?: string;
  readonly finish?: string;
  readonly error?: string;
}

interface PlaygroundCall {
  readonly run: Run | undefined;
  readonly start: (body: Schemas['Trial']) => void;
  readonly stop: () => void;
}

/** Runs one playground call at a time. Leaving the page aborts the call, which also aborts it at the provider. */
export function usePlaygroundCall(): PlaygroundCall {
  const [run, setRun] = useState<Run>();
  const current = useRef<AbortController>(undefined);
  const stop = (): void => current.current?.abort();
  useEffect(() => () => current.current?.abort(), []);

  const runCall = async (body: Schemas['Trial'], controller: AbortController): Promise<void> => {
    let latest: Run = { state: 'running', text: '' };
    const update = (changes: Partial<Run>): void => {
      latest = { ...latest, ...changes };
      if (current.current === controller) setRun(latest);
    };
    update({});
    try {
      for await (const { text = '', requestId = latest.requestId, finish = latest.finish } of streamCall(
        body,
        controller.signal,
      ))
        update({ text: latest.text + text, requestId, finish });
      update({ state: 'done' });
    } catch (error) {
      handleUnauthorized(error);
      update(controller.signal.aborted ? { state: 'stopped' } : { state: 'failed', error: (error as Error).message });
    }
  };
  const start = (body: Schemas['Trial']): void => {
    stop();
    void runCall(body, (current.current = new AbortController()));
  };
  return { run, start, stop };
}
