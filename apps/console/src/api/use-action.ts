import { useMutation } from '@tanstack/react-query';
import { useRef } from 'react';

export interface Action<T> {
  readonly mutate: () => void;
  readonly reset: () => void;
  readonly isPending: boolean;
  readonly data: T | undefined;
  readonly error: Error | null;
}

/** A mutation that never runs twice at once. `isPending` alone cannot ensure that, since it changes a render later. */
export function useAction<T>(run: () => Promise<T>): Action<T> {
  const isRunning = useRef(false);
  const { mutate, reset, isPending, data, error } = useMutation({
    mutationFn: run,
    onSettled: () => void (isRunning.current = false),
  });
  const start = (): void => {
    if (isRunning.current) return;
    isRunning.current = true;
    mutate();
  };
  const abandon = (): void => {
    isRunning.current = false;
    reset();
  };
  return { mutate: start, reset: abandon, isPending, data, error };
}
