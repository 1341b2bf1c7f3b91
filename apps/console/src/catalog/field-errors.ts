import { ApiError } from '../api/client';

/** The problems that a form has found itself, by the path of each field, such as `targets[0].weight`. */
export class FieldErrors extends Error {
  constructor(readonly problems: ReadonlyMap<string, string>) {
    super([...problems.values()].join(' '));
  }
}

/** How a form shows the admin API's paths and field names. */
export interface Wording {
  /** Returns the path of the form's field that holds `path`, or undefined if none does. */
  readonly placeOf: (path: string) => string | undefined;
  readonly labels: Readonly<Record<string, string>>;
}

export interface PlacedErrors {
  readonly at: (place: string) => string | undefined;
  /** What is shown under the form. */
  readonly general: Error | null;
}

/** Matches the point between two of the validator's problems, each of which starts with its path. */
const NEXT_PROBLEM = /; (?=[a-z_\d]+(?:[.[][^\s:]+)?: )/;

/** Sorts an error's problems into those that belong beside a field, and the rest. */
export function placeErrors(error: Error | null, { placeOf, labels }: Wording): PlacedErrors {
  const placed = new Map<string, string>(error instanceof FieldErrors ? error.problems : []);
  const rest: string[] = [];
  for (const [path, text] of error === null || error instanceof FieldErrors ? [] : problemsOf(error)) {
    const place = path === undefined ? undefined : placeOf(path);
    const words = toSentence(text, labels);
    if (place === undefined) rest.push(path === undefined ? words : `${labels[path] ?? path}: ${words}`);
    else {
      // A JSON editor holds many fields, so its errors say which one is meant.
      const inner = place.endsWith('more') ? `${path?.replace(/^targets\[\d+\]\./, '')}: ` : '';
      placed.set(place, `${placed.get(place) ?? ''} ${inner}${words}`.trim());
    }
  }
  if (placed.size > 0) rest.push(`Correct the marked ${placed.size === 1 ? 'field' : 'fields'}.`);
  return { at: (place) => placed.get(place), general: rest.length > 0 ? new Error(rest.join(' ')) : null };
}

function problemsOf(error: Error): [path: string | undefined, text: string][] {
  if (!(error instanceof ApiError)) return [[undefined, error.message]];
  if (/^(?:provider|model|mcp_server)_exists$/.test(error.code ?? '')) return [['name', error.message]];
  const list = /^The (?:provider|model|MCP server) .*? is not valid: (.*)\.$/s.exec(error.message)?.[1];
  if (list === undefined) return [[error.param ?? undefined, error.message.replace(`"${error.param}" `, 'This ')]];
  return list.split(NEXT_PROBLEM).map((problem) => {
    const [, path, text = problem] = /^([^\s:]+): (.*)$/s.exec(problem) ?? [];
    return [path ?? (text.startsWith('expected a name') ? 'name' : undefined), text];
  });
}

function toSentence(text: string, labels: Wording['labels']): string {
  const words = text
    .replace(/^missing; /, 'This is required: ')
    .replace(/^(?=(?:is|has|cannot|appears|applies) )/, 'This ')
    // Quoted text is what the person typed, and stays as it is.
    .replace(/"[^"]*"|\b[a-z]+(?:_[a-z]+)+\b/g, (name) => (Object.hasOwn(labels, name) ? `"${labels[name]}"` : name));
  return `${words.charAt(0).toUpperCase()}${words.slice(1)}${/[.?]$/.test(words) ? '' : '.'}`;
}
