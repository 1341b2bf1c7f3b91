/** A model's name in the two forms that patterns are compared with. Every word in them starts with a hyphen. */
export interface ModelName {
  readonly full: string;
  /** The name without the date, version or variant that a host appends. */
  readonly base: string;
}

/** A pattern's text between its wildcards. */
export type Pattern = readonly string[];

/** Clients choose the names under a wildcard, so only this many characters at the end of a name are read. */
export const MAX_NAME_LENGTH = 256;

const DATE = /[-@]20\d\d(?:\d{4}|-\d\d-\d\d)$/;

/** Bedrock's version of a model. In `deepseek-v4` and `claude-v2:1`, the number is part of the model's own name. */
const BEDROCK_VERSION = /(?<!claude)-v(?:1|\d:\d(?::\w+)?)$/;

/** The suffixes that hosts add, outermost first. */
const SUFFIXES = [/\[1m]$/, BEDROCK_VERSION, /(?::[a-z\d]+)+$/, DATE, /[-@](?:latest|default)$/];

/** Hosts write `claude-opus-4.5` or `claude-opus-4-5`, and join their prefixes with a dot or a slash. */
function hyphenated(text: string): string {
  return `-${text.replace(/[./:_@ ]/g, '-')}`;
}

export function readName(model: string): ModelName {
  const name = model.slice(-MAX_NAME_LENGTH).toLowerCase();
  // A fine-tuned model is named `ft:BASE:OWNER:SUFFIX:ID`.
  const own = name.startsWith('ft:') ? (name.split(':')[1] ?? name) : name;
  return { full: hyphenated(name), base: hyphenated(SUFFIXES.reduce((text, end) => text.replace(end, ''), own)) };
}

export function withoutDate(model: string): string {
  return model.replace(DATE, '');
}

export function readPattern(text: string): Pattern {
  return hyphenated(text.toLowerCase()).split('*');
}

/** A pattern may start at any word of the name, which skips a host's prefix, and must reach the name's end. */
export function matches(pattern: Pattern, { full, base }: ModelName): boolean {
  const last = pattern.at(-1) ?? '';
  if (pattern.length === 1) return base.endsWith(last) || full.endsWith(last);
  let end = 0;
  for (const part of pattern.slice(0, -1)) {
    const start = base.indexOf(part, end);
    if (start < 0) return false;
    end = start + part.length;
  }
  return base.endsWith(last) && base.length - last.length >= end;
}
