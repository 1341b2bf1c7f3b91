import { FieldErrors } from './field-errors';
import { isRecord, REDACTED, textOf, type Fields } from './fields';

export interface HeaderDraft {
  readonly id: number;
  readonly name: string;
  readonly value: string;
  readonly isStored: boolean;
}

/** The draft of a provider or an MCP server, both of which have text fields, credentials and headers. */
export interface UpstreamDraft {
  /** The text of each field but the headers. A stored credential that is kept is `[redacted]`. */
  readonly texts: Readonly<Record<string, string>>;
  readonly headers: readonly HeaderDraft[];
}

export function toUpstreamDraft({ headers, ...fields }: Fields): UpstreamDraft {
  return {
    texts: Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, textOf(value)])),
    headers: Object.entries(isRecord(headers) ? headers : {}).map(([name, value], id) => ({
      id,
      name,
      value: textOf(value),
      isStored: value === REDACTED,
    })),
  };
}

/** Returns the definition without its blank fields, and with only those in `accepted` if that is given. */
export function toUpstreamFields({ texts, headers }: UpstreamDraft, accepted?: readonly string[]): Fields {
  const fields = Object.entries(texts)
    .map(([key, text]) => [key, text.trim()] as const)
    .filter(([key, text]) => text !== '' && accepted?.includes(key) !== false);
  const named = headers.filter(({ name }) => name.trim() !== '').map(({ name, value }) => [name.trim(), value.trim()]);
  return { ...Object.fromEntries(fields), ...(named.length > 0 && { headers: Object.fromEntries(named) as Fields }) };
}

/** Returns the form's field for a header's path in the admin API, such as `headers.x-team`. */
export function placeOfHeader({ headers }: UpstreamDraft, path: string): string | undefined {
  const header = headers.find(({ name }) => path.toLowerCase() === `headers.${name.trim().toLowerCase()}`);
  return header && `header ${header.id}`;
}

/** Throws `FieldErrors` for each unnamed or repeated header, and each credential that must be entered again. */
export function checkUpstreamDraft(draft: UpstreamDraft, accepted: readonly string[], isMoved: boolean): void {
  const problems = new Map<string, string>();
  const again = 'Enter this again, or remove it.';
  for (const key of accepted) if (isMoved && draft.texts[key] === REDACTED) problems.set(key, again);
  const seen = new Set<string>();
  for (const { id, name, value } of draft.headers) {
    const lower = name.trim().toLowerCase();
    if (lower === '' && value !== '') problems.set(`header ${id}`, 'This header needs a name.');
    else if (lower !== '' && seen.has(lower)) problems.set(`header ${id}`, 'This header appears twice.');
    else if (isMoved && value === REDACTED) problems.set(`header ${id}`, again);
    seen.add(lower);
  }
  if (problems.size > 0) throw new FieldErrors(problems);
}
