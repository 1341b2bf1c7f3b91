import { useSearchParams } from 'react-router';
import { useVisit } from './use-visit';

export type UrlState<Name extends string> = Readonly<Partial<Record<Name, string>>>;
export type SetUrlState<Name extends string> = (changes: Partial<Record<Name, string | undefined>>) => void;

/** Keeps state in the URL's query string, so that a view can be shared. A blank value counts as absent. */
export function useUrlState<Name extends string>(names: readonly Name[]): [UrlState<Name>, SetUrlState<Name>] {
  const [params, setParams] = useSearchParams();
  const visit = useVisit();
  const entries = names.map((name) => [name, params.get(name)?.trim()] as const);
  const state = Object.fromEntries(entries.filter(([, value]) => value));
  const set: SetUrlState<Name> = (changes) => {
    // The live URL is read instead of `params`, or two changes in the same tick would both start from the old value.
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries<string | undefined>(changes)) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    setParams(next, { replace: true, preventScrollReset: true, flushSync: true, state: { visit } });
  };
  return [state as UrlState<Name>, set];
}

export function pathWith(path: string, query: Readonly<Record<string, string | null | undefined>>): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length === 0 ? path : `${path}?${new URLSearchParams(given)}`;
}
