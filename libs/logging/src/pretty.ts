import { formatUsd, totalInput, type RequestRecord } from '@sluice/core';
import type { Level } from './log-output';

const COLOURS = { dim: 2, info: 32, warn: 33, error: 31 };

export function prettyMessage(time: Date, level: Level, message: string): string {
  const text = message.split('\n').map(printable).join('\n         ');
  return `${clock(time)} ${level === 'info' ? '' : `${paint(level, level)} `}${text}`;
}

/** Formats a request as a line such as `14:03:07 200 chat fast -> openai/gpt-4o-mini 412ms 12+40 tokens`. */
export function prettyRecord(record: RequestRecord): string {
  const { usage, cost, error, attempts } = record;
  const last = attempts.at(-1);
  const words = [
    record.route ?? `${record.endpoint}${record.stream ? ' stream' : ''}`,
    record.model,
    last && `-> ${last.provider}/${last.model}`,
    record.details?.cache === 'hit' && '(from the cache)',
    record.details?.guardrails?.map(({ name, outcome }) => `(${name}: ${outcome})`).join(' '),
    attempts.length > 1 && `(${attempts.length} attempts)`,
    `${record.durationMs.toFixed(record.durationMs < 10 ? 1 : 0)}ms`,
    usage && `${usage.estimated ? '~' : ''}${totalInput(usage)}+${usage.output + usage.reasoning} tokens`,
    cost !== undefined && `$${formatUsd(cost)}`,
    error?.message,
  ];
  const colour = error === undefined ? 'info' : error.status < 500 ? 'warn' : 'error';
  const text = printable(words.filter(Boolean).join(' '));
  return `${clock(new Date(record.time))} ${paint(colour, `${record.status}`)} ${text} ${paint('dim', record.id)}`;
}

function clock(time: Date): string {
  return paint('dim', time.toTimeString().slice(0, 8));
}

function paint(colour: keyof typeof COLOURS, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? `\x1b[${COLOURS[colour]}m${text}\x1b[0m` : text;
}

/** Escapes control characters, so that a client's text cannot move the cursor, reverse a line or forge another line. */
function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
