import { crc32 } from 'node:zlib';

const ODD_VALUES = [
  ...['null', 'true', 'false', '0', '-1', '0.5', '1e999', '1e39', '9007199254740993', '9007199254740991'],
  ...['""', '" "', '"x"', '"*"', '"\\u0000"', '"\\ud800"', '"__proto__"', '"constructor"', '"%"', '"${"', '"é😀"'],
  ...['[]', '[null]', '[[]]', '[{}]', '["x"]', '[1]', '{}', '{"toString":0}', '{"__proto__":{"a":1}}', '{"":null}'],
];

/** For a dictionary: the marks that `reshape` acts on. */
export const MARKS = Array.from({ length: 2 * ODD_VALUES.length }, (_, i) => `\x01${String.fromCharCode(0x30 + i)}`);

/**
 * Changing bytes seldom leaves JSON valid. So a byte 1 and the byte after it, anywhere in the input, put another
 * value in place of the next one: an odd one, or a copy of one from elsewhere in the text.
 */
export function reshape(data: Buffer): Buffer {
  if (!data.includes(1)) return data;
  const [head = '', ...marked] = data.toString('latin1').split('\x01');
  let text = head + marked.map((part) => part.slice(1)).join('');
  let at = text.length;
  for (const part of marked.slice(-8).reverse()) {
    at -= Math.max(part.length - 1, 0);
    const starts = [...text.matchAll(/": ?|\[/g)].map((match) => match.index + match[0].length);
    const start = starts.find((other) => other >= at);
    if (start === undefined || text.length > 16_384) continue;
    const choice = (part.charCodeAt(0) - 0x30) & 0xff;
    const odd = ODD_VALUES[choice];
    const from = starts[(choice * 7) % starts.length]!;
    const value = odd === undefined ? text.slice(from, valueEnd(text, from)) : Buffer.from(odd).toString('latin1');
    text = text.slice(0, start) + value + text.slice(valueEnd(text, start));
  }
  return Buffer.from(text, 'latin1');
}

function valueEnd(text: string, start: number) {
  let depth = 0;
  for (const { 0: token, index } of text.slice(start).matchAll(/"(?:[^"\\]|\\.)*"|[[\]{},\n]/g)) {
    if (token === '[' || token === '{') depth++;
    else if (depth === 0 && token.length === 1) return start + index;
    else if (token === ']' || token === '}') depth--;
  }
  return text.length;
}

/** Numbers below a bound that depend only on the input, so that a finding repeats. */
export function dice(data: Buffer) {
  let state = crc32(data);
  return (bound: number) => Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * bound);
}

/** The same bytes in pieces, some of them empty. */
export function split(data: Buffer): Buffer[] {
  const roll = dice(data);
  const longest = [2, 5, 40, 400][roll(4)]!;
  const pieces = [];
  for (let at = 0; at < data.length;) pieces.push(data.subarray(at, (at += roll(longest + 1))));
  return pieces;
}

/** `undefined` for what `JSON.parse` refuses. */
export function parsed(text: string): any {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const isRecord = (value: unknown) => typeof value === 'object' && value !== null && !Array.isArray(value);

export const json = (value: unknown) => JSON.stringify(value);
