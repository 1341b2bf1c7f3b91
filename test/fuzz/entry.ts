import 'reflect-metadata';
import { createHash } from 'node:crypto';
import { appendFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

/** What each file in `targets` exports. */
interface Target {
  readonly seeds: readonly (string | Buffer)[];
  /** Its dictionary, besides the quoted words of its seeds. One character stands for one byte. */
  readonly words: readonly string[];
  /** Throws if the product is wrong about this input. */
  check(data: Buffer): void | Promise<void>;
}

const { name, seeds, dictionary, findings, report } = JSON.parse(process.env.FUZZ!);

function loadTarget(): Target {
  try {
    return createRequire(__filename)(`./targets/${name}`);
  } catch (error) {
    // Jazzer.js would exit without a word.
    console.error(error);
    throw error;
  }
}

const target = loadTarget();

target.seeds.forEach((seed, i) => writeFileSync(join(seeds, `${i}`), seed));
const words = new Set([...target.words, ...(target.seeds.join().match(/"[\w.$-]{1,40}"/g) ?? [])]);
const entryOf = (word: string) => `"${Buffer.from(word, 'latin1').toString('hex').replace(/../g, '\\x$&')}"\n`;
writeFileSync(dictionary, [...words].map(entryOf).join(''));

// Every refusal takes a stack, and deep ones are slow.
Error.stackTraceLimit = 4;

const seen = new Set<string>();

/** Keeps the first input for each place that throws, and lets the run go on. */
function note(error: Error, data: Buffer) {
  const frames = error.stack?.match(/^ +at .*/gm) ?? [];
  const place = frames.slice(0, 2).join();
  if (seen.has(place)) return;
  seen.add(place);
  const file = join(findings, createHash('sha256').update(data).digest('hex').slice(0, 16));
  writeFileSync(file, data);
  const lines = [`FINDING ${file}`, String(error).slice(0, 800), ...frames, `base64: ${data.toString('base64')}`];
  appendFileSync(report, `${lines.join('\n')}\n\n`);
}

/** Jazzer.js calls this. */
export function fuzz(data: Buffer) {
  try {
    return target.check(Buffer.from(data))?.catch((error) => note(error, data));
  } catch (error) {
    return note(error as Error, data);
  }
}
