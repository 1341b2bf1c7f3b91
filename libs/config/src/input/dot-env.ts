import { statSync } from 'node:fs';
import { ConfigModule as EnvironmentModule } from '@nestjs/config';
import { parse } from 'dotenv';
import { ConfigError } from '../validation/problems';
import type { Environment } from './environment';
import { readTextFile } from './text-file';

const FILE = '.env';

/** Matches a name with its value, which may be quoted over several lines. Otherwise matches any single line. */
const ENTRY = /^[ \t]*(?:export[ \t]+)?([\w.-]+)(?:[ \t]*=|:[ \t])[ \t]*("(?:\\"|[^"])*"|'[^']*'|`[^`]*`|.*).*|^.+/gm;

/**
 * Returns the variables in `.env`. The file is decoded here because @nestjs/config would read UTF-16 as an empty file,
 * and is checked here because dotenv silently skips lines that it cannot parse.
 */
export function readDotEnv(): { variables: Record<string, string>; warnings: string[] } {
  // Python projects often have a folder named `.env`.
  if (!statSync(FILE, { throwIfNoEntry: false })?.isFile()) return { variables: {}, warnings: [] };
  const text = readTextFile(FILE);
  const warnings: string[] = [];
  for (const { 0: entry, 1: name, 2: value = '', index } of text.matchAll(ENTRY)) {
    const where = (): string => `${FILE}:${text.slice(0, index).split('\n').length}`;
    if (name === undefined && !/^\s*(?:#|$)/.test(entry))
      warnings.push(`${where()} is not NAME=value, and is ignored.`);
    // After an unquoted `#`, a shell keeps the rest of the word, but dotenv drops it as a comment.
    if (/^[^"'`#\s](?:[^#]*[^#\s])?#/.test(value))
      throw new ConfigError([`${where()}: ${name} holds a #. Put quotes around the value.`]);
    if (name !== undefined && name !== name.toUpperCase() && /_(?:api_key|base_url)$/i.test(name)) {
      warnings.push(`${where()}: ${name} is not the same variable as ${name.toUpperCase()}.`);
    }
  }
  return { variables: parse(text), warnings };
}

/** Adds the variables in `.env` to the process's environment, and returns a copy of the result. */
export async function loadEnvironment(): Promise<{ environment: Environment; warnings: string[] }> {
  const { variables: fromFile, warnings } = readDotEnv();
  await EnvironmentModule.forRoot({
    ignoreEnvFile: true,
    // @nestjs/config copies the returned variables into `process.env`, except those that are already set.
    validate: (variables: Environment) => ({ ...fromFile, ...variables }),
  });
  return { environment: { ...process.env }, warnings };
}
