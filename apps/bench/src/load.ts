import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Child, scratchFolder } from './children';
import { ROOT } from './paths';
import { splitCase } from './plan';
import type { LoadResult } from './results';
import type { Target } from './target';

/** A running load generator. */
export interface Load {
  readonly child: Child;
  readonly result: Promise<LoadResult>;
}

export type Generator = (target: Target, cores: readonly number[] | undefined) => Load;

export function matrixCase(name: string, phase: 'cold' | 'warm', seconds = 1): Generator {
  const { operation, concurrency } = splitCase(name);
  return k6('matrix.js', { OPERATION: operation, CONCURRENCY: concurrency, PHASE: phase, DURATION: `${seconds}s` });
}

export function fixedRate(perSecond: number, seconds: number): Generator {
  return k6('rate.js', { RATE: `${perSecond}`, DURATION: `${seconds}s` });
}

function k6(script: string, variables: Record<string, string>): Generator {
  return (target, cores) => {
    const folder = scratchFolder();
    const resultFile = join(folder, 'result.json');
    const env = {
      ...variables,
      TARGET: target.baseUrl,
      HEADERS: JSON.stringify(target.headers),
      ...(target.keysFile !== undefined && { API_KEYS_FILE: target.keysFile }),
      CHAT_MODEL: target.chatModel,
      EMBED_MODEL: target.embedModel,
      RESULT_FILE: resultFile,
      // Less frequent garbage collection leaves k6 more of its core for sending.
      GOGC: '400',
    };
    const command = ['k6', 'run', '--quiet', '--no-usage-report', '--address', '', join(ROOT, 'k6', script)];
    return run({ command, folder, env, cores }, () =>
      existsSync(resultFile) ? (JSON.parse(readFileSync(resultFile, 'utf8')) as LoadResult[])[0] : undefined,
    );
  };
}

/** The fake provider's default output of 16 tokens. */
export const SENTENCE = 'Hello from the fake provider. Each word of this answer is one token, and never changes.';

/** The time allowed for responses to arrive after the last request is sent. */
const DRAIN_SECONDS = 2;
const LONG_DRAIN_SECONDS = 120;

/** Sends small chats as fast as the target responds. wrk is used because k6 cannot saturate a fast gateway. */
export function saturation(connections: number, seconds: number): Generator {
  const fields = { messages: [{ role: 'user', content: 'Say hello. [fake: tokens=16]' }] };
  return wrkClosedLoop({ fields, expected: SENTENCE, connections, seconds });
}

export interface ClosedLoopOptions {
  /** A chat request's body without its model. `{serial}` in the body is replaced by each request's number. */
  readonly fields: object;
  /** Sends `fields` as they are to this URL, with these further headers, instead of sending a chat request. */
  readonly route?: { readonly url: string; readonly headers: Readonly<Record<string, string>> };
  /** Text that a correct response contains. */
  readonly expected: string;
  readonly connections: number;
  readonly seconds: number;
  /** True to allow a long time for the last responses, and to exit as soon as they have arrived. */
  readonly waitForAll?: boolean;
  /**
   * Cycles `{item}` in the target's key or model through `count` six-digit numbers. This option requires `waitForAll`.
   */
  readonly cycle?: { readonly count: number; readonly first: number; readonly most?: number };
}

/** Returns a closed-loop wrk generator: each connection sends its next request as soon as it has a response. */
export function wrkClosedLoop({
  fields,
  route,
  expected,
  connections,
  seconds,
  waitForAll = false,
  cycle,
}: ClosedLoopOptions): Generator {
  return (target, cores) => {
    const folder = scratchFolder();
    const bodyFile = join(folder, 'body.json');
    writeFileSync(bodyFile, JSON.stringify(route ? fields : { model: target.chatModel, ...fields }));
    const { keysFile } = target;
    const inTurn = keysFile !== undefined && { authorization: 'Bearer {key}' };
    const headers = Object.entries({
      'content-type': 'application/json',
      ...target.headers,
      ...route?.headers,
      ...inTurn,
    });
    const env = keysFile === undefined ? undefined : { API_KEYS_FILE: keysFile };
    const command = [
      ...[
        'wrk',
        `-t${waitForAll ? 1 : Math.min(cores?.length ?? 1, 4)}`,
        `-c${connections}`,
        `-d${Math.ceil(seconds) + (waitForAll ? LONG_DRAIN_SECONDS : DRAIN_SECONDS)}s`,
        '--timeout',
        `${waitForAll ? LONG_DRAIN_SECONDS : 30}s`,
      ],
      ...headers.flatMap(([name, value]) => ['-H', `${name}: ${value}`]),
      ...['-s', join(ROOT, 'apps/bench/saturate.lua'), route?.url ?? `${target.baseUrl}/chat/completions`, '--'],
      ...[bodyFile, expected, `${seconds}`, ...(waitForAll ? ['exit-early'] : [])],
      ...(cycle === undefined ? [] : [cycle.count, cycle.first, cycle.most ?? 'all'].map(String)),
    ];
    return run({ command, folder, env, cores }, (output) => {
      const line = /^\{"succeeded".*/m.exec(output)?.[0];
      const result = line === undefined ? undefined : (JSON.parse(line) as LoadResult);
      // wrk's latencies include failed requests, so they are reported only if none failed.
      const lastByteMs = result?.failed === 0 && result.succeeded > 0 ? result.lastByteMs : null;
      return result && { ...result, lastByteMs, dropped: null, firstByteMs: null, bytesSent: null };
    });
  };
}

function run(
  launch: { command: string[]; folder: string; env?: Record<string, string>; cores: readonly number[] | undefined },
  read: (output: string) => LoadResult | undefined,
): Load {
  const child = new Child({ ...launch, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [child.process.stdout, child.process.stderr]) {
    stream?.on('data', (text: Buffer) => (output = (output + text.toString()).slice(-4000)));
  }
  const result = child.exited.then(
    () => read(output) ?? Promise.reject(new Error(`${launch.command[0]} gave no result. ${output.trim()}`)),
  );
  return { child, result };
}
