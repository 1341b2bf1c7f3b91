import { readFile, stat } from 'node:fs/promises';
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
 * Emits whenever the content that `read` returns has changed. The content is polled, because a ConfigMap swaps a
 * symlink above the file, editors replace the file, and some volumes report no events. New content must be read twice
 * in a row, so that a half-written file is not loaded.
 */
export function changesOf(
  read: () => Promise<string | undefined>,
  firstContent: string | undefined,
): Observable<unknown> {
  return interval(POLL_MS).pipe(
    exhaustMap(read),
    pairwise(),
    filter(([before, now]) => before === now),
    map(([, now]) => now),
    startWith(firstContent),
    distinctUntilChanged(),
    skip(1),
  );
}
