import { useSetState } from '@mantine/hooks';
import { createContext, use, type ReactNode } from 'react';
import { useCallTeam } from './use-call-team';
import { usePlaygroundCall, type PlaygroundCall } from './use-playground-call';

type Texts = Record<'prompt' | 'system', string>;

interface State {
  readonly texts: Texts;
  readonly setTexts: (changes: Partial<Texts>) => void;
  readonly callTeam: ReturnType<typeof useCallTeam>;
  readonly lanes: readonly [PlaygroundCall, PlaygroundCall];
}

const Context = createContext<State | null>(null);

/** Holds the playground's prompt and calls while other pages are open. It is part of the shell, and ends with the role. */
export function PlaygroundState({ children }: { readonly children: ReactNode }): ReactNode {
  const [texts, setTexts] = useSetState<Texts>({ prompt: '', system: '' });
  const state: State = { texts, setTexts, callTeam: useCallTeam(), lanes: [usePlaygroundCall(), usePlaygroundCall()] };
  return <Context value={state}>{children}</Context>;
}

export function usePlaygroundState(): State {
  return use(Context) as State;
}
