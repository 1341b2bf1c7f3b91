/** Output text, split into the tokens in which it is streamed and counted. An array of strings is a valid `Tokens`. */
export interface Tokens {
  readonly length: number;
  at(position: number): string | undefined;
}

/** The words of the default output, which repeat as needed. Each is one token, and there are sixteen. */
const WORDS = 'Hello from the fake provider. Each word of this answer is one token, and never changes.'.split(' ');
const SPACED = WORDS.map((word) => ` ${word}`);

export function defaultText(length: number): Tokens {
  return { length, at: wordAt };
}

export function words(text: string): Tokens {
  return text.split(/(?<=\S)(?=\s)/);
}

/** Splits a text, such as JSON, into tokens of four characters. */
export function fragments(text: string): Tokens {
  return text.match(/.{1,4}/gsu) ?? [];
}

export function joinTokens(tokens: Tokens): string {
  let text = '';
  for (let i = 0; i < tokens.length; i++) text += tokens.at(i);
  return text;
}

export function firstTokens(tokens: Tokens, count: number): Tokens {
  return count >= tokens.length ? tokens : { length: count, at: (position) => tokens.at(position) };
}

export function firstCharacters(tokens: Tokens, count: number): Tokens {
  const kept: string[] = [];
  for (let remaining = count; remaining > 0 && kept.length < tokens.length;) {
    const token = tokens.at(kept.length) ?? '';
    kept.push(token.slice(0, remaining));
    remaining -= token.length;
  }
  return kept;
}

function wordAt(position: number): string | undefined {
  return position === 0 ? WORDS[0] : SPACED[position % SPACED.length];
}
