import { readFileSync } from 'node:fs';
import { decodeText } from '@sluice/core';
import { ConfigError } from '../validation/problems';

/**
 * Returns a file's text with its line endings normalised to `\n`. Throws a `ConfigError` if it cannot be read as text.
 */
export function readTextFile(file: string | 0, remedy = 'Save it as UTF-8.'): string {
  const path = file === 0 ? 'standard input' : file;
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    throw new ConfigError([`${path}: cannot be read (${(error as Error).message.split(',')[0]})`]);
  }
  const text = decodeText(bytes);
  if (text === undefined || text.includes('\0')) throw new ConfigError([`${path}: is not UTF-8 text. ${remedy}`]);
  return text.replace(/\r\n?/g, '\n');
}
