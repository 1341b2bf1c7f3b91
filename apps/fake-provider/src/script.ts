import { MemoCache } from './memo-cache';
import { invalid } from './api-error';

/** The settings that control how the fake provider responds to one request. */
export interface Script {
  /** The delay before the first byte, in milliseconds. */
  readonly latency: number;
  /** The length of the default output, in tokens. */
  readonly tokens: number;
  /** The delay between tokens, in milliseconds. */
  readonly pace: number;
  /** An error status to respond with. `retry_after` and `code` optionally add a retry delay and an error code. */
  readonly status?: number;
  readonly retry_after?: number;
  readonly code?: string;
  /**
   * The number of tokens after which to close the connection (`cut`), go silent (`stall`) or send an error (`error`).
   */
  readonly cut?: number;
  readonly stall?: number;
  readonly error?: number;
  /**
   * The number of tool calls to make. `tool` names the tool, `args` gives its arguments in base64url, and `say` is the
   * number of text tokens that come first.
   */
  readonly calls?: number;
  readonly tool?: string;
  readonly args?: string;
  readonly say?: number;
  /** If 1, the output is the user's latest text. */
  readonly echo?: number;
  /** Another script in base64url, which takes over when the results of this script's tool calls arrive. */
  readonly next?: string;
  /** If 1, the provider searches the web if it is offered its search tool. If 0, it searches only when forced to. */
  readonly search?: number;
  /** If 0, a Chat stream has no `finish_reason`. */
  readonly finish?: number;
  /** The limit of tokens per minute. A Chat request that is larger gets Groq's 413. */
  readonly tpm?: number;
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
  ['search', [0, 1]],
  ['finish', [0, 1]],
  ['tpm', [0, MAX_TOKENS]],
]);

const TEXT_SETTINGS = new Map<string, [pattern: RegExp, description: string]>([
  ['code', [/^[!-~]*$/, 'ASCII text']],
  ['tool', [/./, 'a name']],
  ['args', [/^[\w-]+$/, 'base64url']],
  ['next', [/^[\w-]+$/, 'base64url']],
]);

const IN_PROMPT = /\[fake:([^\]]{0,2000})\]/g;

const scripts = new MemoCache<Partial<Script>>(256);

/** Applies settings such as `tokens=100 pace=10` on top of `base`. */
export function parseScript(text: string | undefined, base: Script): Script {
  return text === undefined ? base : { ...base, ...scripts.getOrCompute(text, () => readSettings(text)) };
}

function readSettings(text: string): Partial<Script> {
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
  const form = TEXT_SETTINGS.get(name);
  if (form === undefined) {
    throw invalid(
      `The script has no setting "${name}". Known: ${[...RANGES.keys(), ...TEXT_SETTINGS.keys()].join(', ')}.`,
    );
  }
  if (form[0].test(value)) return value;
  throw invalid(`The script's "${name}" must be ${form[1]}.`);
}

/**
 * Returns the last script in a text, written as `[fake: tokens=100 pace=10]`. A script in the prompt passes through any
 * gateway, unlike one in a header.
 */
export function scriptIn(text: string): string | undefined {
  let script: string | undefined;
  for (let match = IN_PROMPT.exec(text); match !== null; match = IN_PROMPT.exec(text)) script = match[1];
  return script;
}

export function withoutScripts(text: string): string {
  return text.replace(IN_PROMPT, '');
}
