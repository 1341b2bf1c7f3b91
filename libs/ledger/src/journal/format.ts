import { ConfigError } from '@sluice/config';

/** The journal's format version. Raise it only if older code would misread a line; new fields do not need it. */
const VERSION = 1;

/** The first line of every file. Each later line is one request, as `serialiseRecord` writes it. */
export const HEADER = `{"sluice_journal":${VERSION}}\n`;

/** Throws a `ConfigError` if the file is from a newer release. `start` must hold at least the file's first line. */
export function checkVersion(file: string, start: string): void {
  const version = Number(/^\{"sluice_journal":(\d+)/.exec(start)?.[1] ?? VERSION);
  if (version <= VERSION) return;
  throw new ConfigError([
    `${file}: this journal is version ${version}, from a newer release of Sluice, and this one reads version ${VERSION}. Start the newer release on this folder, so that it can finish storing the journal.`,
  ]);
}

/**
 * Returns a file's request lines. An unterminated last line was torn by a crash before its client got the response, and
 * is left out.
 */
export function linesOf(content: string): string[] {
  const lines = content.split('\n').slice(0, -1);
  return lines[0]?.startsWith('{"sluice_journal":') ? lines.slice(1) : lines;
}
