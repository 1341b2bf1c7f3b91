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

/** A file's bytes as latin1, for comparing. `undefined` if it cannot be read, or is a pipe that reading would empty. */
export async function peekAt(path: string): Promise<string | undefined> {
  try {
    return (await stat(path)).isFile() ? await readFile(path, 'latin1') : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Polls the content, because a ConfigMap swaps a symlink above the file, editors replace it, and some
 * volumes report no events at all. New content must be read twice running, so half a write is not loaded.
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
