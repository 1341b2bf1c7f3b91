import { formatPath } from '@sluice/config';
import type { EntryProblem, MergedCatalog } from './stored-entry';

/** Returns an entry's problems as one text. */
export function describeProblems(problems: readonly EntryProblem[]): string {
  return problems
    .map(({ path, text }) => `${path.length === 0 ? '' : `${formatPath(path)}: `}${text.replace(/\.$/, '')}`)
    .join('; ');
}

/** Describes each entry that has a problem in `next` at a place where it had none in `old`. */
export function newProblems(old: MergedCatalog, next: MergedCatalog): string[] {
  return [...next.problems].flatMap(([key, problems]) => {
    const known = (old.problems.get(key) ?? []).map(({ path }) => formatPath(path));
    const added = problems.filter(({ path }) => !known.includes(formatPath(path)));
    return added.length === 0 ? [] : `${key} (${describeProblems(added)})`;
  });
}
