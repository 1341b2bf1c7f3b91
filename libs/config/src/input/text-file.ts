import { readFileSync } from 'node:fs';
import { decodeText } from '@sluice/core';
import { ConfigError } from '../validation/problems';

/** With line feeds for line endings. */
export function readTextFile(path: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw new ConfigError([`${path}: cannot be read (${(error as Error).message.split(',')[0]})`]);
  }
  const text = decodeText(bytes);
  if (text === undefined || text.includes('\0'))
    throw new ConfigError([`${path}: is not UTF-8 text. Save it as UTF-8.`]);
  return text.replace(/\r\n?/g, '\n');
}
