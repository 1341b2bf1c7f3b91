import { useEffect, useRef, useState } from 'react';
import type { Schemas } from '../api/client';
import { handleUnauthorized } from '../api/query-client';
import { randomId } from '../api/random-id';
import { streamCall } from './stream-call';

export interface Run {
  readonly state: 'running' | 'done' | 'stopped' | 'failed';
  readonly model: string;
  /** The console's own id for the call, which finds it in the ledger if it ends before the gateway has sent its id. */
  readonly callId: string;
  readonly startedAt: number;
  readonly text: string;
  readonly requestId?: string;
  readonly finish?: string;
  readonly error?: string;
}

export interface PlaygroundCall {
  readonly run: Run | undefined;
  /** Starts a call, unless one is running. */
  readonly start: (body: Schemas['Trial']) => void;
  readonly stop: () => void;
  /** Stops the call, and forgets its result. */
  readonly clear: () => void;
}

/** Runs one playground call at a time. Unmounting aborts the call, which also aborts it at the provider. */
export function usePlaygroundCall(): PlaygroundCall {
  const [run, setRun] = useState<Run>();
  const current = useRef<AbortController>(undefined);
  const stop = (): void => current.current?.abort();
  useEffect(() => () => current.current?.abort(), []);

  const runCall = async (body: Schemas['Trial'], controller: AbortController): Promise<void> => {
    const callId = randomId();
    let latest: Run = { state: 'running', model: body.model, callId, startedAt: Date.now(), text: '' };
    const update = (changes: Partial<Run>): void => {
      latest = { ...latest, ...changes };
      if (current.current === controller) setRun(latest);
    };
    update({});
    try {
      for await (const { text = '', requestId = latest.requestId, finish = latest.finish } of streamCall(
        body,
        callId,
        controller.signal,
      ))
        update({ text: latest.text + text, requestId, finish });
      update({ state: 'done' });
    } catch (error) {
      handleUnauthorized(error);
      update(controller.signal.aborted ? { state: 'stopped' } : { state: 'failed', error: (error as Error).message });
    }
    if (current.current === controller) current.current = undefined;
  };
  const start = (body: Schemas['Trial']): void => {
    if (current.current === undefined) void runCall(body, (current.current = new AbortController()));
  };
  const clear = (): void => {
    stop();
    current.current = undefined;
    setRun(undefined);
  };
  return { run, start, stop, clear };
}
