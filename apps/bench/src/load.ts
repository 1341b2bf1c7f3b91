import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Child, scratchFolder } from './children';
import { ROOT } from './places';
import { splitCase } from './plan';
import type { LoadResult } from './results';
import type { Target } from './target';

/** A load generator at work. */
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
      CHAT_MODEL: target.chatModel,
      EMBED_MODEL: target.embedModel,
      RESULT_FILE: resultFile,
      // Collecting less often leaves k6 more of its core for sending.
      GOGC: '400',
    };
    const command = ['k6', 'run', '--quiet', '--no-usage-report', '--address', '', join(ROOT, 'k6', script)];
    return run({ command, folder, env, cores }, () =>
      existsSync(resultFile) ? (JSON.parse(readFileSync(resultFile, 'utf8')) as LoadResult[])[0] : undefined,
    );
  };
}

/** The fake provider's answer of 16 tokens. */
export const SENTENCE = 'Hello from the fake provider. Each word of this answer is one token, and never changes.';

/** How long after the last request its answer may come. */
const DRAIN_SECONDS = 2;
const PATIENT_DRAIN_SECONDS = 120;

/** Small chats as fast as they are answered. k6 itself cannot send enough to find a fast gateway's limit. */
export function saturation(connections: number, seconds: number): Generator {
  const fields = { messages: [{ role: 'user', content: 'Say hello. [fake: tokens=16]' }] };
  return backToBack({ fields, expected: SENTENCE, connections, seconds });
}

export interface BackToBack {
  /** A chat's body, less its model. `{serial}` in it becomes each request's number. */
  readonly fields: object;
  /** Text that a right answer holds. */
  readonly expected: string;
  readonly connections: number;
  readonly seconds: number;
  /** Waits long for the last answers, and ends as soon as it has them. */
  readonly patient?: boolean;
  /** Only with `patient`. `{turn}` in the target's key or model goes round `count` numbers of six digits. */
  readonly turns?: { readonly count: number; readonly first: number; readonly most?: number };
}

/** wrk, sending on each connection as soon as its last request is answered. */
export function backToBack({ fields, expected, connections, seconds, patient = false, turns }: BackToBack): Generator {
  return (target, cores) => {
    const folder = scratchFolder();
    const bodyFile = join(folder, 'body.json');
    writeFileSync(bodyFile, JSON.stringify({ model: target.chatModel, ...fields }));
    const headers = Object.entries({ 'content-type': 'application/json', ...target.headers });
    const command = [
      ...[
        'wrk',
        `-t${patient ? 1 : Math.min(cores?.length ?? 1, 4)}`,
        `-c${connections}`,
        `-d${Math.ceil(seconds) + (patient ? PATIENT_DRAIN_SECONDS : DRAIN_SECONDS)}s`,
        '--timeout',
        `${patient ? PATIENT_DRAIN_SECONDS : 30}s`,
      ],
      ...headers.flatMap(([name, value]) => ['-H', `${name}: ${value}`]),
      ...['-s', join(ROOT, 'apps/bench/saturate.lua'), `${target.baseUrl}/chat/completions`, '--'],
      ...[bodyFile, expected, `${seconds}`, ...(patient ? ['prompt'] : [])],
      ...(turns === undefined ? [] : [turns.count, turns.first, turns.most ?? 'all'].map(String)),
    ];
    return run({ command, folder, cores }, (output) => {
      const line = /^\{"succeeded".*/m.exec(output)?.[0];
      const result = line === undefined ? undefined : (JSON.parse(line) as LoadResult);
      // wrk's latencies cannot leave the failures out.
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
