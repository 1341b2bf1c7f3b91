import { readFileSync, statSync, type Stats } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { decodeText } from '@sluice/core';

const MAX_SIZE = 64 * 1024;

/** A file's text without the white space around it, or what is wrong with the file. A fault never quotes the file. */
export type Reading = { readonly text: string } | { readonly fault: string; readonly isMissing?: true };

const TOO_LARGE: Reading = { fault: 'is larger than the limit of 64KiB' };

export function readSecretFile(path: string): Reading {
  try {
    return refusalOf(statSync(path)) ?? decode(readFileSync(path));
  } catch (error) {
    return failureOf(error);
  }
}

/** Returns what `readSecretFile` would, without blocking the event loop on a slow volume. */
export async function pollSecretFile(path: string): Promise<Reading> {
  try {
    return refusalOf(await stat(path)) ?? decode(await readFile(path));
  } catch (error) {
    return failureOf(error);
  }
}

/** Reading a pipe would empty it or wait forever, and reading a device might never end. */
function refusalOf(stats: Stats): Reading | undefined {
  if (stats.isDirectory()) return { fault: 'is a folder' };
  if (!stats.isFile()) return { fault: 'is a pipe, a socket or a device, and not a regular file' };
  return stats.size > MAX_SIZE ? TOO_LARGE : undefined;
}

function decode(bytes: Buffer): Reading {
  if (bytes.length > MAX_SIZE) return TOO_LARGE;
  const text = decodeText(bytes);
  if (text === undefined || text.includes('\0')) return { fault: 'is not text. Save it as UTF-8' };
  return { text: text.replace(/\r\n?/g, '\n').trim() };
}

function failureOf(error: unknown): Reading {
  const { code } = error as NodeJS.ErrnoException;
  return code === 'ENOENT' ? { fault: 'does not exist', isMissing: true } : { fault: `cannot be read (${code})` };
}
