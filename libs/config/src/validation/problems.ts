import { closest, distance } from 'fastest-levenshtein';

/** A place in the configuration, such as `['models', 'fast', 'targets', 0]`. */
export type Path = readonly (string | number)[];

/** Records a problem at a place. Reading goes on, so that one run shows all that is wrong. */
export type Report = (path: Path, problem: string) => void;

export class ConfigError extends Error {
  constructor(
    readonly problems: readonly string[],
    /** One of these may be the cause, such as a misspelt variable. */
    readonly warnings: readonly string[] = [],
  ) {
    super(problems.join('\n'));
  }
}

export function nearest(name: string, known: readonly string[]): string | undefined {
  return known.length === 0 ? undefined : closest(name.slice(0, 100), known);
}

/** A sentence that offers the known name that was probably meant, or else lists them. */
export function suggest(name: string, known: readonly string[]): string {
  const match = nearest(name.toLowerCase(), known);
  if (match === undefined) return 'There are none.';
  if (distance(name.toLowerCase().slice(0, 100), match.toLowerCase()) <= Math.max(2, match.length / 2.5)) {
    return `Did you mean "${match}"?`;
  }
  return known.length <= 30 ? `Known: ${known.join(', ')}.` : `The nearest is "${match}".`;
}

/** Reports each of `given` that is not one of the `known`. */
export function checkNames(
  noun: string,
  given: readonly string[],
  known: readonly string[],
  path: Path,
  report: Report,
): void {
  for (const name of given)
    if (!known.includes(name)) report(path, `unknown ${noun} "${name}". ${suggest(name, known)}`);
}
