import { Memory } from './memory';
import { invalid } from './refusal';

/** How to answer one request. */
export interface Script {
  /** Milliseconds before the first byte. */
  readonly latency: number;
  /** The length of the default answer. */
  readonly tokens: number;
  /** Milliseconds between tokens. */
  readonly pace: number;
  /** Answer with this error status, and optionally this retry delay and error code. */
  readonly status?: number;
  readonly retry_after?: number;
  readonly code?: string;
  /** After this many tokens: break the connection, go silent, or send an error event. */
  readonly cut?: number;
  readonly stall?: number;
  readonly error?: number;
  /** Make this many calls, to this tool, with these arguments (in base64url), after this many tokens of text. */
  readonly calls?: number;
  readonly tool?: string;
  readonly args?: string;
  readonly say?: number;
  /** With 1, the answer is the user's latest text. */
  readonly echo?: number;
}

export const DEFAULT_SCRIPT: Script = { latency: 0, tokens: 16, pace: 0 };

const HOUR = 3_600_000;
const MAX_TOKENS = 1_000_000;

const RANGES = new Map<string, [min: number, max: number]>([
  ['latency', [0, HOUR]],
  ['tokens', [0, MAX_TOKENS]],
  ['pace', [0, HOUR]],
  ['status', [400, 599]],
  ['retry_after', [0, 86_400]],
  ['cut', [0, MAX_TOKENS]],
  ['stall', [0, MAX_TOKENS]],
  ['error', [0, MAX_TOKENS]],
  ['calls', [0, 128]],
  ['say', [0, MAX_TOKENS]],
  ['echo', [0, 1]],
]);

const TEXTS = new Map<string, [pattern: RegExp, description: string]>([
  ['code', [/^[!-~]*$/, 'ASCII text']],
  ['tool', [/./, 'a name']],
  ['args', [/^[\w-]+$/, 'base64url']],
]);

const IN_PROMPT = /\[fake:([^\]]{0,2000})\]/g;

const scripts = new Memory<Partial<Script>>(256);

/** Applies words such as `tokens=100 pace=10` on top of `base`. */
export function parseScript(text: string | undefined, base: Script): Script {
  return text === undefined ? base : { ...base, ...scripts.recall(text, () => readWords(text)) };
}

function readWords(text: string): Partial<Script> {
  const script: Record<string, unknown> = {};
  for (const word of text.split(/[\s,]+/).filter(Boolean)) {
    const [name = '', value = ''] = word.split('=');
    script[name] = readValue(name, value);
  }
  return script;
}

function readValue(name: string, value: string): number | string {
  const range = RANGES.get(name);
  if (range !== undefined) {
    if (/^\d+$/.test(value) && Number(value) >= range[0] && Number(value) <= range[1]) return Number(value);
    throw invalid(`The script's "${name}" must be a whole number from ${range[0]} to ${range[1]}.`);
  }
  const form = TEXTS.get(name);
  if (form === undefined) {
    throw invalid(`The script has no setting "${name}". Known: ${[...RANGES.keys(), ...TEXTS.keys()].join(', ')}.`);
  }
  if (form[0].test(value)) return value;
  throw invalid(`The script's "${name}" must be ${form[1]}.`);
}

/** The last script in a text, written as `[fake: tokens=100 pace=10]`. Any gateway passes that on. */
export function scriptIn(text: string): string | undefined {
  let script: string | undefined;
  for (let match = IN_PROMPT.exec(text); match !== null; match = IN_PROMPT.exec(text)) script = match[1];
  return script;
}
