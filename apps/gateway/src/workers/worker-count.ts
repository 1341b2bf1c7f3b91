import { readFileSync, statSync } from 'node:fs';
import type { Environment, Workers } from '@sluice/config';

export const MAX_WORKERS = 64;

/** The variables that give the number of workers, in order of precedence. The second is LiteLLM's. */
const VARIABLES = ['SLUICE_WORKERS', 'NUM_WORKERS'];

/** Has the shape of a `ConfigError`, whose library the primary process does not load. */
export class StartError extends Error {
  constructor(
    readonly problems: readonly string[],
    readonly warnings: readonly string[] = [],
  ) {
    super(problems.join('\n'));
  }
}

/**
 * Reads the number of workers from the flag, the environment or `.env`. The config file cannot give it, because reading
 * that file takes most of the gateway's code.
 */
export async function readWorkers(flag: string | undefined): Promise<Workers> {
  const environment: Environment = { ...(await readDotEnv()), ...process.env };
  const variable = VARIABLES.find((name) => environment[name]?.trim());
  const [givenAs, text] = flag === undefined ? [variable, variable && environment[variable]] : ['--num_workers', flag];
  if (givenAs === undefined || text === undefined) return { count: 1, number: 1 };
  const value = text.trim();
  if (value === 'auto')
    return { count: Math.min((await import('./auto-count.js')).autoCount(), MAX_WORKERS), number: 1, givenAs };
  if (/^[1-9]\d*$/.test(value) && Number(value) <= MAX_WORKERS) return { count: Number(value), number: 1, givenAs };
  throw new StartError([
    `${givenAs}: expected auto or a whole number from 1 to ${MAX_WORKERS}, not ${JSON.stringify(value.slice(0, 80))}`,
  ]);
}

/** Any problem with the file is left for the gateway to report when it reads the file in full. */
async function readDotEnv(): Promise<Environment> {
  let bytes: Buffer;
  try {
    if (!statSync('.env', { throwIfNoEntry: false })?.isFile()) return {};
    bytes = readFileSync('.env');
  } catch {
    return {};
  }
  const encoding = { 0xff: 'utf-16le', 0xfe: 'utf-16be' }[bytes[0] ?? 0] ?? 'utf-8';
  const text = new TextDecoder(encoding).decode(bytes);
  return text.includes('_WORKERS') ? (await import('dotenv')).parse(text) : {};
}
