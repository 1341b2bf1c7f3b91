import { closest, distance } from 'fastest-levenshtein';

/** A location in the configuration, such as `['models', 'fast', 'targets', 0]`. */
export type Path = readonly (string | number)[];

/** Records a problem at a location. Reading continues afterwards, so that one run shows every problem. */
export type Report = (path: Path, problem: string) => void;

export class ConfigError extends Error {
  constructor(
    readonly problems: readonly string[],
    /** The warnings of the same load. A warning may explain a problem, as one about a misspelt variable does. */
    readonly warnings: readonly string[] = [],
  ) {
    super(problems.join('\n'));
  }
}

/** Returns a path as text, such as `models.fast.targets[0]`. */
export function formatPath(path: Path): string {
  return path
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${step.slice(0, 80)}`))
    .join('')
    .slice(1);
}

export function nearest(name: string, known: readonly string[]): string | undefined {
  return known.length === 0 ? undefined : closest(name.slice(0, 100), known);
}

/** Returns the known name that `name` is probably a misspelling of, if any is close enough. */
export function likelyMeant(name: string, known: readonly string[]): string | undefined {
  const match = nearest(name.toLowerCase(), known);
  if (match === undefined) return undefined;
  const edits = distance(name.toLowerCase().slice(0, 100), match.toLowerCase());
  return edits <= Math.max(2, match.length / 2.5) ? match : undefined;
}

/** Returns a sentence that suggests the known name that was probably meant, or else lists the known names. */
export function suggest(name: string, known: readonly string[]): string {
  if (known.length === 0) return 'There are none.';
  const match = likelyMeant(name, known);
  if (match !== undefined) return `Did you mean "${match}"?`;
  return known.length <= 30 ? `Known: ${known.join(', ')}.` : `The nearest is "${nearest(name.toLowerCase(), known)}".`;
}

/** Reports each name in `given` that is not in `known`. */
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

/** Reports an invalid name of a provider, a guardrail or a JWT issuer. */
export function checkEntryName(name: string, path: Path, report: Report): void {
  if (!/^[\w.-]{1,64}$/.test(name))
    report(path, 'expected a name of up to 64 letters, digits, dots, dashes or underscores');
}
