import { useMutation } from '@tanstack/react-query';
import { useRef } from 'react';

export interface Action<T> {
  readonly mutate: () => void;
  readonly reset: () => void;
  readonly isPending: boolean;
  readonly data: T | undefined;
  readonly error: Error | null;
}

/**
 * A mutation that never runs twice at once, and with `once`, never again after it has succeeded. `isPending` alone cannot
 * ensure that, since it changes a render later.
 */
export function useAction<T>(run: () => Promise<T>, { once = false } = {}): Action<T> {
  const isRunning = useRef(false);
  const { mutate, reset, isPending, data, error } = useMutation({
    mutationFn: run,
    onSettled: (_data, failure) => void (isRunning.current = once && failure === null),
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
