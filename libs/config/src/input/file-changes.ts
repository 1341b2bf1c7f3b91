import { readFile, stat } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import {
  distinctUntilChanged,
  exhaustMap,
  filter,
  interval,
  map,
  pairwise,
  skip,
  startWith,
  type Observable,
} from 'rxjs';

const POLL_MS = 500;

/**
 * Returns a file's bytes as latin1, or `undefined` if the file is unreadable or is a pipe, which reading would empty.
 */
export async function peekAt(path: string): Promise<string | undefined> {
  try {
    return (await stat(path)).isFile() ? await readFile(path, 'latin1') : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Emits what `read` returns, each time that it is the same twice in a row, so that a half-written file is not loaded.
 * Files are polled, because a ConfigMap swaps a symlink above the file, editors replace the file, and some volumes
 * report no events.
 */
export function settledReadings<T>(read: () => Promise<T>): Observable<T> {
  return interval(POLL_MS).pipe(
    exhaustMap(read),
    pairwise(),
    filter(([before, now]) => isDeepStrictEqual(before, now)),
    map(([, now]) => now),
  );
}

/** Emits whenever the content that `read` returns has changed and settled. */
export function changesOf(
  read: () => Promise<string | undefined>,
  firstContent: string | undefined,
): Observable<unknown> {
  return settledReadings(read).pipe(startWith(firstContent), distinctUntilChanged(), skip(1));
}
