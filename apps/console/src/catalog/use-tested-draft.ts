import { useState } from 'react';
import { useAction, type Action } from '../api/use-action';

interface TestedDraft<Draft, Result> {
  readonly draft: Draft;
  readonly change: (changes: Partial<Draft>) => void;
  readonly test: Action<Result>;
}

/** Holds a form's draft and the result of testing it. A change discards the result, which was for the earlier draft. */
export function useTestedDraft<Draft, Result>(
  initial: Draft,
  run: (draft: Draft) => Promise<Result>,
): TestedDraft<Draft, Result> {
  const [draft, setDraft] = useState(initial);
  const test = useAction(() => run(draft));
  return { draft, test, change: (changes) => (test.reset(), setDraft({ ...draft, ...changes })) };
}
